package job_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage/storagetest"
)

// A faultyEngine sorts rightly, and leaves it to write to hand the records on.
type faultyEngine struct {
	read  func(*engines.Batch) // may be nil
	write func(write func(block int, records ...engines.Record) error, sorted []engines.Record) error
}

func (faultyEngine) Name() string { return "faulty" }
func (faultyEngine) Estimate(engines.Size, engines.Options) engines.Estimate {
	return engines.Estimate{}
}

func (e faultyEngine) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	var all []engines.Record
	err := src.Each(ctx, func(_ int, b *engines.Batch) error {
		for r := range b.Records() {
			all = append(all, r.Clone())
		}
		if e.read != nil {
			e.read(b)
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(all, opts.Compare)
	return e.write(func(block int, records ...engines.Record) error {
		b := engines.Batch{KeyType: opts.KeyType}
		b.Append(records...)
		return dst.Write(ctx, block, &b)
	}, all)
}

type idleEngine struct{ faultyEngine }

func (idleEngine) Sort(context.Context, engines.Source, engines.Sink, engines.Options) error {
	return nil
}

func TestAFaultyEngineCommitsNothing(t *testing.T) {
	type (
		writer  = func(int, ...engines.Record) error
		records = []engines.Record
	)
	for want, engine := range map[string]engines.Engine{
		"only 0 of 1 inputs were read": idleEngine{},
		"number 0 has not come":        faultyEngine{write: func(w writer, r records) error { return w(1, r...) }},
		"number 1 has not come":        faultyEngine{write: func(w writer, r records) error { return cmp.Or(w(0, r[:1]...), w(2, r[1:]...)) }},
		"number 0 came twice":          faultyEngine{write: func(w writer, r records) error { return cmp.Or(w(0, r[:1]...), w(0, r[1:]...)) }},
		"wrote 0 records of 3":         faultyEngine{write: func(writer, records) error { return nil }},
		"wrote 2 records of 3":         faultyEngine{write: func(w writer, r records) error { return w(0, r[1:]...) }},
		"wrote 4 records of 3":         faultyEngine{write: func(w writer, r records) error { return w(0, append(r, r[2])...) }},
		"block 0 has keys out of":      faultyEngine{write: func(w writer, r records) error { return w(0, r[1], r[0], r[2]) }},
		"number 1 has keys out of":     faultyEngine{write: func(w writer, r records) error { return cmp.Or(w(0, r[1:]...), w(1, r[0])) }},
		"keys out of order": faultyEngine{write: func(w writer, r records) error {
			_ = w(0, r[1], r[0]) // the error is dropped
			_ = w(0, r...)
			return nil
		}},
	} {
		for _, key := range []string{"2", "1:text"} {
			const text = "b\t2\nc\t3\na\t1\n"
			path := saved(t, text)[0]
			_, err := job.Job{Inputs: []string{path}, Output: path, Key: key, Engine: engine, Workers: 2}.Run(t.Context())
			if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(after) != text {
				t.Errorf("key %s: got %v and %q; want %q and the input as it was", key, err, after, want)
			}
		}
	}
}

func TestAnEngineMayAppendToALentBatch(t *testing.T) {
	id := func(i int) string { return strings.Repeat("x", i%50/49*70_000) + fmt.Sprint(i) }
	text := repeatRows(500, func(i int) string { return fmt.Sprintf("%s\t%d", id(i), i) })
	engine := faultyEngine{
		read:  func(b *engines.Batch) { b.Store([]byte(strings.Repeat("\n", cap(b.Data)-len(b.Data)))) },
		write: func(w func(int, ...engines.Record) error, r []engines.Record) error { return w(0, r...) },
	}
	want := repeatRows(500, func(i int) string { return fmt.Sprintf("%d\t%s", i, id(i)) })
	for _, j := range []job.Job{{Inputs: saved(t, text)}, {Stdin: strings.NewReader(text)}} {
		j.Engine, j.SplitSize = engine, 100
		if got, _, err := runToText(t, j); err != nil || got != want {
			t.Errorf("%v; %d of %d bytes", err, len(got), len(want))
		}
	}
}

// Wherever the sample falls, some of these files look far larger than they are.
func TestOnlyMeasuredRecordsAreRefusedForSpace(t *testing.T) {
	const rows, free = 60_000, 1 << 20
	for _, short := range []func(i int) bool{
		func(i int) bool { return i < rows/2 },
		func(i int) bool { return i%(rows/16) < rows/32 },
	} {
		t.Chdir(t.TempDir())
		input := saved(t, repeatRows(rows, func(i int) string {
			if short(i) {
				return fmt.Sprintf("%d\t%d\t", 1_000_000+i, i)
			}
			return fmt.Sprintf("%d\t%d\t%0200d", 1_000_000+i, i, 0)
		}))
		j := job.Job{Inputs: input, Output: "out", Value: "1"}
		j.Storage.Local = &storagetest.Disk{Free: free}
		if _, err := j.Run(t.Context()); err != nil {
			t.Errorf("an output of under 1 MiB: %v", err)
		}
		j.Value, j.KeepLine = "", true
		if _, err := j.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "not enough space") {
			t.Errorf("an output of 7 MB: %v", err)
		}
	}
}
