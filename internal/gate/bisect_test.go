package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBisect(t *testing.T) {
	const broken, noisy = -1, -2
	for _, c := range []struct {
		name    string
		percent []float64 // by which each commit is slower than the one before
		want    []string
	}{
		{"one commit", []float64{30}, []string{"0..1 regression 100%"}},
		{"one of many", []float64{0, 0, 0, 0, 0, 0, 0, 0, 30, 0, 0, 0}, []string{"8..9 regression 100%"}},
		{"four of 4%", []float64{4, 0, 4, 4, 0, 4}, []string{"0..1 regression 25%", "2..3 regression 25%", "3..4 regression 25%", "5..6 regression 25%"}},
		{"a slow creep", []float64{1, 1, 1, 1, 1, 1, 1, 1}, []string{"0..4 regression 50%", "4..8 regression 50%"}},
		{"around a commit that does not build", []float64{0, broken, 0, 0, 30}, []string{"4..5 regression 100%"}},
		{"just after one", []float64{0, broken, 30, 0}, []string{"1..3 regression 100%"}},
		{"an undecided run blames nobody", []float64{noisy, 30, 0}, []string{"0..1 undecided NaN%", "1..2 undecided NaN%", "0..3 regression 100%"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			history, results := []Commit{{ID: "0"}}, []string{steady("A", 100, "ns/op")}
			cost := 100.0
			for i, percent := range c.percent {
				cost *= 1 + max(percent, 0)/100
				history = append(history, Commit{ID: strconv.Itoa(i + 1)})
				results = append(results, lines("A", 10, cost, map[bool]float64{true: 0.9, false: 0.001}[percent == noisy], "ns/op"))
			}
			results[0] = lines("A", 10, 100, 0.001, "ns/op")
			var runs int
			run := func(_ context.Context, from, to Commit, policy Policy) (*Report, error) {
				runs++
				i, j := slices.Index(history, from), slices.Index(history, to)
				if c.percent[j-1] == broken {
					return nil, &BuildError{New, errors.New("oops")}
				}
				return compare(results[i], results[j], policy), nil
			}

			report := compare(results[0], results[len(results)-1], defaults)
			if err := report.Bisect(t.Context(), history, defaults, run); err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, step := range report.Steps {
				got = append(got, fmt.Sprintf("%s..%s %s %.0f%%", step.After, step.ID, step.Verdict, 100*step.Share))
			}
			if diff := cmp.Diff(c.want, got); diff != "" || runs > 10 {
				t.Errorf("in %d runs:\n%s\n%s", runs, diff, report.Text(false))
			}
		})
	}
}
