package job_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/job"
)

// A ranking within groups, cut into parts, takes every stage. With little memory
// both of its spools go to disk.
func TestRankingPerGroupInParts(t *testing.T) {
	const goods, categories, limit, parts = 60_000, 7, 5000, 3
	type row struct{ category, count, id int }
	var text strings.Builder
	var rows []row
	for id := range goods {
		r := row{id % categories, 1 + id*31%3, id}
		rows = append(rows, r)
		text.WriteString(strings.Repeat(fmt.Sprintf("%d\t%d\n", r.category, r.id), r.count))
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(a.category-b.category, b.count-a.count) })
	var want []string
	taken := map[int]int{}
	for _, r := range rows {
		if taken[r.category]++; taken[r.category] <= limit {
			want = append(want, fmt.Sprintf("%d\t%d\t%d\n", r.category, r.count, r.id))
		}
	}

	input := saved(t, text.String())
	for _, memory := range []int64{0, 6 << 20} {
		dir := filepath.Join(t.TempDir(), "out")
		_, err := job.Job{
			Inputs: input, OutputDir: dir, Partitions: parts, Memory: memory,
			Per: "1", Key: "2", Reduce: job.Count, Rank: true, Reverse: true, Limit: new(int64(limit)),
		}.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for i, rest := 0, want; i < parts; i++ {
			n := (len(rest) + parts - i - 1) / (parts - i)
			got, _ := os.ReadFile(filepath.Join(dir, fmt.Sprintf("part-r-%05d", i)))
			if string(got) != strings.Join(rest[:n], "") {
				t.Errorf("memory %d: part %d has %d rows, starting %.40q; want %d", memory, i, strings.Count(string(got), "\n"), got, n)
			}
			rest = rest[n:]
		}
	}
}

func TestALineEndInARowIsNotCountedAsARow(t *testing.T) {
	row := func(i int) string { return fmt.Sprintf("\"two\nlines\",%d\n", i) }
	input := saved(t, "title,clicks\n"+row(3)+row(1)+row(4)+row(2)+row(5))
	for _, reducer := range []*job.Reducer{nil, job.Unique} {
		dir := filepath.Join(t.TempDir(), "out")
		counters, err := job.Job{Inputs: input, OutputDir: dir, Partitions: 2, KeepLine: true, Limit: new(int64(3)), Reduce: reducer}.Run(t.Context())
		first, _ := os.ReadFile(filepath.Join(dir, "part-r-00000"))
		second, _ := os.ReadFile(filepath.Join(dir, "part-r-00001"))
		if err != nil || string(first) != "title,clicks\n"+row(1)+row(2) || string(second) != row(3) || counters.ReduceOutputRecords != 3 {
			t.Errorf("%v: %q and %q; %+v", err, first, second, counters)
		}
	}
}

func TestAnInputIsNotReplacedByFewerColumns(t *testing.T) {
	const text = "a\t2\tred\t9.99\nb\t1\tblue\t5.00\n"
	path := saved(t, text)[0]
	j := job.Job{Inputs: []string{path}, Output: path}
	_, err := j.Run(t.Context())
	if after, _ := os.ReadFile(path); err == nil || string(after) != text {
		t.Errorf("%v; the file holds %q", err, after)
	}
	j.Value = "1"
	_, err = j.Run(t.Context())
	if after, _ := os.ReadFile(path); err != nil || string(after) != "1\tb\n2\ta\n" {
		t.Errorf("with a chosen value: %v; the file holds %q", err, after)
	}
}
