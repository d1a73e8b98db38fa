package pick

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/inmem"
	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

const brief = 50 * time.Millisecond

func jobOn(t *testing.T, name string, spec gen.Spec) job.Job {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	file, err := storage.Mounts{}.Create(t.Context(), path, storage.WriteOptions{})
	if err == nil {
		err = errors.Join(spec.Write(t.Context(), file), file.Commit())
	}
	if err != nil {
		t.Fatal(err)
	}
	return job.Job{Inputs: []string{path}, Spill: engines.SpillOptions{Dir: t.TempDir()}}
}

func advise(t *testing.T, j job.Job, rows int64) *Advice {
	t.Helper()
	advice, err := Advise(t.Context(), j, Options{Rows: rows, Budget: brief})
	if err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(j.Spill.Dir); len(left) > 0 {
		t.Errorf("left in the temp folder: %v", left)
	}
	return advice
}

func near(estimate, rows int64) bool { return math.Abs(float64(estimate-rows)) <= 0.05*float64(rows) }

func fitting(a *Advice) []Candidate { return a.ranked(Time, func(c Candidate) bool { return c.Fits }) }

func TestEveryEngineFitsASmallInput(t *testing.T) {
	for name, rows := range map[string]int64{"empty.tsv": 0, "small.tsv": 2000, "packed.tsv.gz": 2000} {
		j := jobOn(t, name, gen.Spec{Rows: rows})
		outputs := t.TempDir()
		j.Output, j.BadRows = filepath.Join(outputs, "out.gz"), filepath.Join(outputs, "bad")
		advice := advise(t, j, 0)
		if !near(advice.Rows, rows) || advice.Engine == "" || len(fitting(advice)) != len(job.Engines()) {
			t.Errorf("%s: %+v", name, advice)
		}
		if written, _ := os.ReadDir(outputs); len(written) > 0 {
			t.Errorf("%s: wrote the job's own outputs: %v", name, written)
		}
	}
}

func TestRowsBeyondMemory(t *testing.T) {
	j := jobOn(t, "sample.tsv", gen.Spec{Rows: 500})
	j.Memory = 32 << 20
	advice := advise(t, j, 10_000_000)
	fitting := fitting(advice)
	if advice.Engine != "external" || len(fitting) != 1 || fitting[0].TempBytes == 0 || fitting[0].Seconds <= 0 {
		t.Errorf("%+v", advice)
	}
	if len(advice.Notes) != 1 {
		t.Errorf("no note on so small a sample: %q", advice.Notes)
	}
}

type smallDisk struct{ storage.OS }

func (smallDisk) FreeSpace(string) (int64, error) { return 1 << 20, nil }

func TestTempDiskTooSmall(t *testing.T) {
	j := jobOn(t, "sample.tsv", gen.Spec{Rows: 500})
	j.Memory, j.Storage.Local = 32<<20, smallDisk{}
	advice := advise(t, j, 10_000_000)
	if advice.Engine != "" || advice.Command != "" || !strings.Contains(advice.Candidates[1].Obstacle, "the temp disk is too small") || !strings.Contains(advice.Reason, "Job.Memory") {
		t.Errorf("got %+v", advice)
	}
}

func TestCancelledTrialsLeaveNothing(t *testing.T) {
	j := jobOn(t, "sample.tsv", gen.Spec{Rows: 500})
	ctx, cancel := context.WithCancel(t.Context())
	j.Map = func(engines.Record, func(engines.Record)) error {
		if entries, _ := os.ReadDir(j.Spill.Dir); len(entries) > 0 {
			cancel()
		}
		return nil
	}
	if _, err := Advise(ctx, j, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	cancel()
	if left, _ := os.ReadDir(j.Spill.Dir); len(left) > 0 {
		t.Errorf("left in the temp folder: %v", left)
	}
}

func TestSizeIsFromAllThroughAFile(t *testing.T) {
	wide, _ := gen.Spec{Shape: "wide", Rows: 5000}.Bytes()
	narrow, _ := gen.Spec{Rows: 100_000}.Bytes()
	path := filepath.Join(t.TempDir(), "mixed.tsv")
	if err := os.WriteFile(path, append(wide, narrow...), 0o600); err != nil {
		t.Fatal(err)
	}
	j := job.Job{Inputs: []string{path}, Spill: engines.SpillOptions{Dir: t.TempDir()}}
	if rows := advise(t, j, 0).Rows; rows < 95_000 || rows > 115_000 {
		t.Errorf("got %d rows of 105000", rows)
	}
}

// A prediction scales a trial by its rows, so those must be input rows,
// whatever the job makes of them.
func TestSamplesHoldTheFirstRows(t *testing.T) {
	for _, test := range []struct{ file, shape, flags string }{
		{"a.tsv", "zipf", ""},
		{"a.tsv", "few", "--reduce count"},
		{"a.tsv", "few", "--reduce sum --value 1"},
		{"a.tsv", "few", "--reduce unique"},
		{"a.tsv", "zipf", "--limit 3 --reverse"},
		{"a.tsv.gz", "sku", "--key 1 --key-type text"},
		{"a.tsv.zst", "zipf", "--partitions 2 --output-dir out"},
		{"a.csv", "quoted", "--key clicks --keep-line"},
		{"a.csv", "catalog", "-k brand -k price:desc --columns title,price -o out.csv"}, // titles hold line ends
		{"a.csv.gz", "catalog", "-k date --per brand --limit 2 --keep-line"},
		{"a.csv", "log", "--per category -k goods_id --value price --reduce sum --rank -r --limit 2"},
	} {
		t.Run(test.file+" "+test.flags, func(t *testing.T) {
			j, err := job.ParseArgs(strings.Fields(test.flags))
			if err != nil {
				t.Fatal(err)
			}
			on := jobOn(t, test.file, gen.Spec{Shape: test.shape, Rows: 3000})
			j.Inputs, j.Spill = on.Inputs, on.Spill
			input, err := newSamples(t.Context(), j, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, rows := range []int64{700, 7000} { // the second is more than there are
				short, _, err := input.shorten(t.Context(), j, rows)
				if err != nil {
					t.Fatal(err)
				}
				short, _ = redirect(short, t.TempDir())
				if c, err := short.Run(t.Context()); err != nil || c.MapInputRecords != rows || !strings.HasSuffix(short.Inputs[0], test.file) {
					t.Errorf("%s has %d rows, want %d; error %v", short.Inputs[0], c.MapInputRecords, rows, err)
				}
			}
			if err := input.close(); err != nil {
				t.Fatal(err)
			}
			if advice := advise(t, j, 0); !near(advice.Rows, 3000) || len(fitting(advice)) != 3 {
				t.Errorf("got %+v", advice)
			}
		})
	}
}

type backwards struct{ inmem.Engine }

func (backwards) Name() string { return "backwards" }

func (e backwards) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	opts.Reverse = !opts.Reverse
	return e.Engine.Sort(ctx, src, dst, opts)
}

type renamed struct{ inmem.Engine }

func (renamed) Name() string { return "mine" }

func TestAWrongEngineIsNeverRecommended(t *testing.T) {
	j := jobOn(t, "a.tsv", gen.Spec{Rows: 500})
	for _, j.Map = range []job.MapFunc{nil, func(r engines.Record, emit func(engines.Record)) error { emit(r); return nil }} {
		advice, err := Advise(t.Context(), j, Options{Budget: brief, Engines: []engines.Engine{backwards{}, renamed{}}})
		if err != nil || advice.Engine != "mine" || advice.Candidates[0].Fits || advice.Candidates[0].Obstacle == "" {
			t.Errorf("got %+v, %v", advice, err)
		}
	}
}

func TestDeadline(t *testing.T) {
	j := jobOn(t, "a.tsv", gen.Spec{Rows: 500})
	j.Memory, j.Workers = 1<<30, 4
	for deadline, want := range map[time.Duration]string{time.Hour: "--memory=32M --workers=1 ", time.Nanosecond: ""} {
		advice, err := Advise(t.Context(), j, Options{Budget: brief, Deadline: deadline})
		if err != nil || !strings.Contains(advice.Command, want) || (advice.Engine == "") != (want == "") {
			t.Errorf("%v: got %+v, %v", deadline, advice, err)
		}
	}
}

func TestLowestFindsTheFirstValueThatDoes(t *testing.T) {
	for _, test := range []struct{ most, enough, want int64 }{{1, 1, 1}, {8, 1, 1}, {8, 2, 2}, {8, 3, 4}, {8, 5, 8}, {9, 5, 8}, {1000, 100, 128}, {1000, 600, 1000}} {
		got := test.most
		lowest(1, test.most, func(n int64) bool {
			if n >= test.enough {
				got = n
			}
			return n >= test.enough
		})
		if got != test.want {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}

func TestLine(t *testing.T) {
	trials := func(seconds ...float64) (list []process.Usage) {
		for _, s := range seconds {
			list = append(list, process.Usage{Wall: time.Duration(s * 1e9)})
		}
		return list
	}
	for name, test := range map[string]struct {
		s    series
		want float64
	}{
		"a fixed cost":           {series{rows: 800, small: trials(3), large: trials(9)}, 101},
		"one slow trial":         {series{rows: 800, small: trials(3, 3, 9), large: trials(40, 9, 9)}, 101},
		"no negative fixed cost": {series{rows: 1000, small: trials(0.1), large: trials(10)}, 100},
		"no free rows":           {series{rows: 1000, small: trials(12), large: trials(10)}, 32.5},
		"the whole job":          {series{rows: 10_000, large: trials(7)}, 7},
	} {
		if got := test.s.line(func(u process.Usage) float64 { return u.Wall.Seconds() }, 0.25)(10_000); math.Abs(got-test.want) > 1e-6 {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestDecide(t *testing.T) {
	fit := func(name string, seconds, cpu float64, mostRows int64) Candidate {
		return Candidate{Engine: name, Fits: true, Seconds: seconds, CPUSeconds: cpu, MostRows: mostRows, auto: name == "parallel"}
	}
	for _, test := range []struct {
		goal       Goal
		candidates []Candidate
		want       string
	}{
		{Time, []Candidate{{Engine: "a"}, fit("b", 9, 9, 0)}, "b b [] []: Only b fits."},
		{Time, []Candidate{fit("a", 3, 1, 0), fit("b", 2, 4, 0)}, "b b [] []: b is the fastest: a takes 1.5 times the time."},
		{CPU, []Candidate{fit("a", 3, 1, 0), fit("b", 2, 4, 0)}, "a a [] []: a uses the least CPU time: b takes 4.0 times the CPU time."},
		{Time, []Candidate{fit("a", 2.1, 1, 0), fit("b", 2, 1, 0), fit("c", 3, 1, 0)}, "b b [a] []: It is too close to call between b and a, with b just ahead."},
		{Time, []Candidate{fit("a", 3, 1, 0), fit("b", 2, 1, 1999)}, "a a [] []: b is the fastest today, but would refuse the job past about 1,900 rows. a is the best that survives growth."},
		{Time, []Candidate{fit("a", 3, 1, 0), fit("b", 2, 1, 2000)}, "b b [] [b fits up to about 2,000 rows in this much memory; past that, the choice is a]: b is the fastest: a takes 1.5 times the time."},
		{Time, []Candidate{fit("parallel", 2, 1, 1100)}, "parallel auto [] [parallel fits up to about 1,100 rows in this much memory. The command says auto, which changes to external by itself]: Only parallel fits."},
	} {
		a := Advice{Rows: 1000, Candidates: test.candidates}
		if err := a.decide(job.Job{}, Options{Goal: test.goal}); err != nil || a.Best[test.goal] != a.Engine {
			t.Errorf("error %v; best %v", err, a.Best)
		}
		pinned := strings.TrimPrefix(a.Command, "onesort sort --engine ")
		if diff := cmp.Diff(test.want, fmt.Sprintf("%s %s %v %v: %s", a.Engine, pinned, a.TooClose, a.Notes, a.Reason)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCommandIsQuoted(t *testing.T) {
	got, _ := command(job.Job{Inputs: []string{"-my $file.tsv"}, Separator: ";"}, Candidate{Engine: "inmem"}, "/bin/mysort")
	if want := `mysort sort --engine inmem --separator=\; -- '-my $file.tsv'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
