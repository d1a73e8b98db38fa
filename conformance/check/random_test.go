package check_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/conformance/check"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

func sorted(t *testing.T, j job.Job, input string) []string {
	t.Helper()
	var output strings.Builder
	j.Stdin, j.Stdout = strings.NewReader(input), &output
	if _, err := j.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return slices.Collect(strings.Lines(output.String()))
}

func damage(r *rand.Rand, lines []string) []string {
	lines = slices.Clone(lines)
	if len(lines) < 2 {
		return append(lines, "1\t1\n")
	}
	switch i := r.IntN(len(lines) - 1); r.IntN(5) {
	case 0:
		return slices.Delete(lines, i, i+1)
	case 1:
		return slices.Insert(lines, i, lines[i])
	case 2:
		lines[i], lines[i+1] = lines[i+1], lines[i]
	case 3:
		lines[i] = lines[i+1]
	default:
		line := []byte(lines[i])
		line[r.IntN(len(line))] = "019-\t\n"[r.IntN(6)]
		lines[i] = string(line)
	}
	return lines
}

func TestOnlyTheJobsOwnBytesPass(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		j := job.Job{
			KeyType: engines.KeyType(r.IntN(2)), Reverse: r.IntN(2) == 0, SplitSize: 1 + r.Int64N(200), Memory: 256 << 20, Workers: 3,
			Reduce: []*job.Reducer{nil, nil, job.Count, job.Sum, job.Unique}[r.IntN(5)],
		}
		j.KeepLine = (j.Reduce == nil || j.Reduce == job.Unique) && r.IntN(3) == 0
		if r.IntN(3) == 0 {
			j.Limit = new(r.Int64N(30))
		}
		var input string
		for range r.IntN(60) {
			input += fmt.Sprintf("%d\t%d\n", r.IntN(9)-2, r.IntN(15)-3)
		}
		right := sorted(t, j, input)
		for _, output := range [][]string{right, damage(r, right), damage(r, right)} {
			if v := judge(t, j, check.Options{}, input, strings.Join(output, "")); v.OK != slices.Equal(output, right) {
				t.Fatalf("%+v\ninput  %q\nright  %q\noutput %q\n%s", j, input, right, output, v)
			}
		}
	}
}

func TestTieOrderOfManyKeys(t *testing.T) {
	const keys = 40_000
	var input strings.Builder
	for i := range 2 * keys {
		fmt.Fprintf(&input, "%07d\t%d\n", i, 10_000_000+i*7919%keys)
	}
	right := sorted(t, job.Job{}, input.String())
	tight := job.Job{Memory: 2 << 20}
	for _, j := range []job.Job{{}, tight} { // proven by ranks, and by a sort with two rounds of merging
		if v := judge(t, j, check.Options{}, input.String(), strings.Join(right, "")); !v.OK || v.Passes != 2 {
			t.Errorf("%s after %d passes", v, v.Passes)
		}
	}

	const firstOfBlock = 256 << 10 / len("10000000\t0000000\n")
	for _, row := range []int{0, firstOfBlock &^ 1, 2*keys - 2} {
		wrong := slices.Clone(right)
		wrong[row], wrong[row+1] = wrong[row+1], wrong[row]
		for _, j := range []job.Job{{}, tight} {
			if v := judge(t, j, check.Options{}, input.String(), strings.Join(wrong, "")); v.Property != check.TieOrder || v.Line != int64(row)+1 {
				t.Errorf("with line %d and the next swapped: %s", row+1, v)
			}
		}
	}
}

// The number of passes must not grow as the memory shrinks.
func TestSumsOfManyKeys(t *testing.T) {
	for least, passes := range []int{2, 1} { // a value of 0 calls for the sort
		var input strings.Builder
		for i := range 60_000 {
			fmt.Fprintf(&input, "%d\t%d\n", least+i%7, i*7919%50_000)
		}
		j := job.Job{Reduce: job.Sum}
		right := strings.Join(sorted(t, j, input.String()), "")
		j.Memory = 2 << 20
		if v := judge(t, j, check.Options{}, input.String(), right); !v.OK || v.Passes != passes {
			t.Errorf("%s after %d passes, want %d", v, v.Passes, passes)
		}
	}
}

// A key with more rows than a block holds is proven without the sort, which would be a third pass.
func TestHotKey(t *testing.T) {
	var input strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&input, "%d\t%d\n", i, min(i%50, 3)+i/99_990)
	}
	if v := judge(t, job.Job{}, check.Options{}, input.String(), strings.Join(sorted(t, job.Job{}, input.String()), "")); !v.OK || v.Passes != 2 {
		t.Errorf("%s after %d passes", v, v.Passes)
	}
}

func TestLongKeysThatDifferLate(t *testing.T) {
	var input strings.Builder
	for i := range 60 {
		fmt.Fprintf(&input, "%d\t%s%s\n", i, strings.Repeat("k", []int{16 << 10, 32<<10 - 1, 300_000}[i%3]), []string{"b", "", "a", "ab"}[i%4])
	}
	for _, reverse := range []bool{false, true} {
		j := job.Job{KeyType: engines.Text, KeepLine: true, Reverse: reverse}
		right := strings.Join(sorted(t, j, input.String()), "")
		j.Memory = 4 << 20
		if v := judge(t, j, check.Options{}, input.String(), right); !v.OK {
			t.Error(v)
		}
	}
}

func TestCountsTakeOnePass(t *testing.T) {
	for _, keyType := range []engines.KeyType{engines.Int, engines.Text} {
		j := job.Job{KeyType: keyType, Reduce: job.Count}
		if v := judge(t, j, check.Options{}, "a\t2\nb\t1\nc\t2\n", "1\t1\n2\t2\n"); !v.OK || v.Passes != 1 {
			t.Errorf("%s keys: %s after %d passes", keyType, v, v.Passes)
		}
	}
}

func TestOrderAcrossBlocks(t *testing.T) {
	const firstOfBlock = 256 << 10 / len("10000000\ta\n")
	var input strings.Builder
	for i := range 2 * firstOfBlock {
		fmt.Fprintf(&input, "a\t%d\n", 10_000_000+i)
	}
	right := sorted(t, job.Job{}, input.String())
	for row := firstOfBlock - 2; row <= firstOfBlock; row++ {
		wrong := slices.Clone(right)
		wrong[row], wrong[row+1] = wrong[row+1], wrong[row]
		if v := judge(t, job.Job{}, check.Options{AnyTies: true}, input.String(), strings.Join(wrong, "")); v.Property != check.Order || v.Line != int64(row)+2 {
			t.Errorf("with line %d and the next swapped: %s", row+1, v)
		}
	}
}
