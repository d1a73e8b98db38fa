package pick

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/gen"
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

func TestEveryEngineFitsASmallInput(t *testing.T) {
	for name, rows := range map[string]int64{"empty.tsv": 0, "small.tsv": 2000, "packed.tsv.gz": 2000} {
		j := jobOn(t, name, gen.Spec{Rows: rows})
		outputs := t.TempDir()
		j.Output, j.BadRows = filepath.Join(outputs, "out.gz"), filepath.Join(outputs, "bad")
		advice := advise(t, j, 0)
		if advice.Rows != rows || advice.Engine == "" || len(advice.fitting()) != len(job.Engines()) {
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
	fitting := advice.fitting()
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
	var text strings.Builder
	if err := advice.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	if advice.Engine != "" || advice.Command != "" || !strings.Contains(text.String(), "the temp disk is too small") {
		t.Errorf("got\n%s", &text)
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

func TestSampleIsFromAllThroughAFile(t *testing.T) {
	wide, _ := gen.Spec{Shape: "wide", Rows: 5000}.Bytes()
	narrow, _ := gen.Spec{Rows: 100_000}.Bytes()
	path := filepath.Join(t.TempDir(), "mixed.tsv")
	if err := os.WriteFile(path, slices.Concat([]byte("goods\tclicks\n"), wide, narrow), 0o600); err != nil {
		t.Fatal(err)
	}
	size, err := sampleSize(t.Context(), job.Job{Inputs: []string{path}})
	if err != nil || size.Records < 95_000 || size.Records > 115_000 {
		t.Errorf("got %d rows of 105000, error %v", size.Records, err)
	}
}

func TestMiniatureSpillsLikeTheWholeJob(t *testing.T) {
	j := jobOn(t, "wide.tsv", gen.Spec{Shape: "wide", Rows: 120_000})
	j.Workers, j.Memory, j.Output = 2, 256<<20, filepath.Join(t.TempDir(), "out")
	for scale, spills := range map[float64]bool{1: false, 0.01: true} {
		j.Engine = &miniature{Engine: external.Engine{}, rows: 80_000, scale: scale}
		c, err := j.Run(t.Context())
		if err != nil || c.Spills > 0 != spills || c.ReduceOutputRecords < 80_000 || c.ReduceOutputRecords == 120_000 {
			t.Errorf("at scale %v: %d spills, %d rows, error %v", scale, c.Spills, c.ReduceOutputRecords, err)
		}
	}
}

func TestPredict(t *testing.T) {
	for name, test := range map[string]struct {
		s    series
		want float64
	}{
		"a line with a fixed cost": {series{small: []point{{100, 2}}, large: []point{{900, 10}}}, 101},
		"one slow trial":           {series{small: []point{{100, 2}, {100, 2}, {100, 9}}, large: []point{{900, 40}, {900, 10}, {900, 10}}}, 101},
		"no negative fixed cost":   {series{small: []point{{100, 0.1}}, large: []point{{1000, 10}}}, 100},
		"no free rows":             {series{small: []point{{100, 12}}, large: []point{{1000, 10}}}, 32.5},
		"only the warm-up":         {series{large: []point{{1000, 10}}}, 100},
		"the whole job":            {series{small: []point{{}}, large: []point{{10_000, 7}}}, 7},
	} {
		if got := test.s.predict(10_000); math.Abs(got-test.want) > 1e-6 {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestDecide(t *testing.T) {
	fit := func(name string, seconds float64, secure bool) Candidate {
		return Candidate{Engine: name, Fits: true, Seconds: seconds, secure: secure}
	}
	for _, test := range []struct {
		candidates []Candidate
		want       string
	}{
		{[]Candidate{{Engine: "a"}, fit("b", 9, true)}, "b []: Only b fits."},
		{[]Candidate{fit("a", 3, true), fit("b", 2, false)}, "b []: Of the engines that fit, b is the fastest: 1.5 times as fast as a."},
		{[]Candidate{fit("a", 2.1, true), fit("b", 2, true), fit("c", 3, true)}, "b [a]: It is too close to call between b and a, with b just ahead."},
		{[]Candidate{fit("a", 2.1, true), fit("b", 2, false)}, "a [b]: It is too close to call between a and b, but a has more memory to spare."},
	} {
		a := Advice{Candidates: test.candidates}
		a.decide(nil, nil)
		if diff := cmp.Diff(test.want, fmt.Sprintf("%s %v: %s", a.Engine, a.TooClose, a.Reason)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCommandIsQuoted(t *testing.T) {
	a := Advice{Candidates: []Candidate{{Engine: "inmem", Fits: true}}}
	a.decide([]string{"-my $file.tsv"}, []string{"--separator", ";"})
	if want := `onesort sort --engine inmem --separator \; -- '-my $file.tsv'`; a.Command != want {
		t.Errorf("got %s, want %s", a.Command, want)
	}
}
