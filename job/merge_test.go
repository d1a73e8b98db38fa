package job_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/job"
)

func TestMergeGivesWhatSortingDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		j := job.Job{Key: []string{"2", "2:text", "2:number"}[random.IntN(3)], Reverse: random.IntN(2) == 0, Workers: 1 + random.IntN(4)}
		distinct := 1 << random.IntN(12)
		for file := range 1 + random.IntN(12) {
			unsorted := repeatRows(random.IntN(1<<random.IntN(12)), func(i int) string {
				return fmt.Sprintf("%d%04d\t%d", file+1, i, random.IntN(distinct))
			})
			sorted, _, err := runToText(t, job.Job{Stdin: strings.NewReader(unsorted), Key: j.Key, Reverse: j.Reverse, KeepLine: true})
			if err != nil {
				t.Fatal(err)
			}
			j.Inputs = append(j.Inputs, saved(t, sorted)...)
		}
		j.Reduce = []*job.Reducer{nil, nil, job.Count, job.Sum, job.Unique}[random.IntN(5)]
		j.Limit = []*int64{nil, nil, new(random.Int64N(500))}[random.IntN(3)]
		j.Memory, j.SplitSize = []int64{0, 4 << 20}[random.IntN(2)], 20+random.Int64N(2000)
		want, _, err := runToText(t, j)
		if err != nil {
			t.Fatal(err)
		}
		j.Merge = true
		if got, _, err := runToText(t, j); err != nil || got != want {
			t.Fatalf("%q: %v; %d of %d bytes", j.Args(), err, len(got), len(want))
		}
	}
}

func TestMergeNamesARowOutOfOrder(t *testing.T) {
	const rows, wrong = 3000, 2500
	good := saved(t, repeatRows(rows, func(i int) string { return fmt.Sprint("a\t", i) }))
	bad := saved(t, "id\tclicks\n\n"+repeatRows(rows, func(i int) string { return fmt.Sprint("7\t", i%wrong) }))
	out := filepath.Join(t.TempDir(), "out")
	// With a limit, the rows that are not written must be in order too.
	for _, limit := range []*int64{nil, new(int64(3))} {
		for _, split := range []int64{1, 100, 0} {
			_, err := job.Job{Inputs: slices.Concat(good, bad), Output: out, Merge: true, Limit: limit, SplitSize: split}.Run(t.Context())
			if want := fmt.Sprintf("%s:%d: this row is out of order", filepath.ToSlash(bad[0]), wrong+3); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
			if _, err := os.Stat(out); err == nil {
				t.Fatal("the output was committed")
			}
		}
	}
}

func TestMergeRefusesMoreInputsThanFit(t *testing.T) {
	j := job.Job{Inputs: slices.Repeat(saved(t, "a\t1\n"), 1000), Merge: true, Memory: 32 << 20}
	if _, _, err := runToText(t, j); err == nil || !strings.Contains(err.Error(), "Job.Memory must be at least") {
		t.Error(err)
	}
}
