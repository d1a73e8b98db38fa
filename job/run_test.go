package job_test

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

func saved(t *testing.T, text string) []string {
	path := filepath.Join(t.TempDir(), "visits.tsv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func repeatRows(n int, row func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

func runToText(t *testing.T, j job.Job) (string, job.Counters, error) {
	var out strings.Builder
	j.Stdout, j.Spill.Dir = &out, t.TempDir()
	counters, err := j.Run(t.Context())
	return out.String(), counters, err
}

func TestAutoChoosesAnEngineThatFits(t *testing.T) {
	const rows = 300_000
	falling := repeatRows(rows, func(i int) string { return fmt.Sprintf("id%08d\t%d", i, rows-i) })
	sorted := repeatRows(rows, func(i int) string { return fmt.Sprintf("%d\tid%08d", i+1, rows-1-i) })
	// Its records grow after they are sampled, so the file looks small.
	small := repeatRows(rows/10, func(i int) string { return fmt.Sprintf("%d\t%d", i, i) })
	grow := func(r engines.Record, emit func(engines.Record)) error {
		for i := 10 * r.Int; i < 10*r.Int+10; i++ {
			emit(engines.Record{Int: rows - i, Value: fmt.Appendf(nil, "id%08d", i)})
		}
		return nil
	}

	for name, c := range map[string]struct {
		job          job.Job
		engine, want string
		spills       bool
	}{
		"small":          {job.Job{Inputs: saved(t, "a\t1\n")}, "inmem", "1\ta\n", false},
		"fits":           {job.Job{Inputs: saved(t, falling)}, "parallel", sorted, false},
		"too large":      {job.Job{Inputs: saved(t, falling), Memory: 6 << 20}, "external", sorted, true},
		"pipe that fits": {job.Job{Stdin: strings.NewReader(falling)}, "external", sorted, false},
		"pipe too large": {job.Job{Stdin: strings.NewReader(falling), Memory: 6 << 20}, "external", sorted, true},
		"wrong estimate": {job.Job{Inputs: saved(t, "id\tclicks\n"+small), Map: grow, Memory: 6 << 20}, "external", sorted, true},
	} {
		notices := 0
		c.job.Notice = func(string) { notices++ }
		got, counters, err := runToText(t, c.job)
		if err != nil || got != c.want || counters.Engine != c.engine || (counters.Spills > 0) != c.spills || notices > 1 {
			t.Errorf("%s: %v, %d of %d bytes, %d notices, %+v", name, err, len(got), len(c.want), notices, counters)
		}
	}

	for _, name := range []string{"inmem", "parallel"} {
		engine, _ := job.EngineNamed(name)
		got, _, err := runToText(t, job.Job{Inputs: saved(t, falling), Memory: 6 << 20, Engine: engine})
		if !errors.Is(err, engines.ErrMemory) || !strings.Contains(err.Error(), "Job.Engine external") || got != "" {
			t.Errorf("%s with too little memory: %v", name, err)
		}
	}
}

func TestReducerSeesAKeyWholeAcrossBlocks(t *testing.T) {
	const rows = 120_000
	input := saved(t, repeatRows(rows, func(i int) string { return fmt.Sprintf("%d\t%d", i, min(i%10, 2)) }))
	rising := &job.Reducer{Reduce: func(_ engines.Record, values iter.Seq[[]byte], emit func([]byte)) error {
		n, last := 0, -1
		for value := range values {
			id, _ := strconv.Atoi(string(value))
			if id <= last {
				return fmt.Errorf("%d after %d", id, last)
			}
			n, last = n+1, id
		}
		emit([]byte(strconv.Itoa(n)))
		emit([]byte(strconv.Itoa(last)))
		return nil
	}}
	for _, engine := range job.Engines() {
		got, counters, err := runToText(t, job.Job{Inputs: input, Reduce: rising, Engine: engine, Memory: 16 << 20})
		if want := "0\t12000\n0\t119990\n1\t12000\n1\t119991\n2\t96000\n2\t119999\n"; err != nil || got != want || counters.ReduceInputGroups != 3 {
			t.Errorf("%s: %v, %q, %+v", engine.Name(), err, got, counters)
		}
	}
}

func TestUserFunctionsCanFailTheJob(t *testing.T) {
	input := saved(t, "a\t1\nb\t2\nc\t2\nd\t3\n")
	failure := errors.New("no")
	reduce := func(failOn int64) func(engines.Record, iter.Seq[[]byte], func([]byte)) error {
		return func(key engines.Record, _ iter.Seq[[]byte], _ func([]byte)) error {
			if key.Int == failOn {
				return failure
			}
			return nil
		}
	}
	for name, j := range map[string]job.Job{
		"map":        {Map: func(engines.Record, func(engines.Record)) error { return failure }},
		"combine":    {Reduce: &job.Reducer{Reduce: reduce(0), Combine: func([]byte, engines.Record, iter.Seq[[]byte]) ([]byte, error) { return nil, failure }}},
		"first key":  {Reduce: &job.Reducer{Reduce: reduce(1)}},
		"middle key": {Reduce: &job.Reducer{Reduce: reduce(2)}},
		"last key":   {Reduce: &job.Reducer{Reduce: reduce(3)}},
	} {
		j.Inputs = input
		if _, _, err := runToText(t, j); !errors.Is(err, failure) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCountWithMoreKeysThanItsTallyHolds(t *testing.T) {
	const keys = 20_000
	for keyType, format := range map[engines.KeyType]string{engines.Int: "1%06d", engines.Text: "a-long-goods-id-%06d"} {
		input := saved(t, repeatRows(3*keys, func(i int) string { return fmt.Sprintf(format, i*7919%keys) }))
		got, _, err := runToText(t, job.Job{Inputs: input, Key: "1", KeyType: keyType, Reduce: job.Count, Memory: 16 << 20})
		if want := repeatRows(keys, func(i int) string { return fmt.Sprintf(format+"\t3", i) }); err != nil || got != want {
			t.Errorf("%v keys: %v, %.60q", keyType, err, got)
		}
	}
}

func TestTooManyBadRowsEndTheJobEarly(t *testing.T) {
	const rows, bunched = 200_000, 15_000
	for share, wantErr := range map[string]bool{"7.5%": false, "6%": true} {
		counters, err := job.Job{
			Inputs: saved(t, "1\t1\n"+strings.Repeat("1\t2.5\n", bunched)+strings.Repeat("1\t1\n", rows-bunched-1)),
			Output: filepath.Join(t.TempDir(), "out"), BadRows: filepath.Join(t.TempDir(), "bad"), MaxBadRows: share,
		}.Run(t.Context())
		if (err != nil) != wantErr || (counters.BadRows < bunched) != wantErr {
			t.Errorf("%s: %v after %d bad rows", share, err, counters.BadRows)
		}
	}
}
