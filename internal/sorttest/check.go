package sorttest

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
)

// splitRecords is the size of the splits that [Input.Source] makes.
const splitRecords = 700

// Batch returns all the records in one batch.
func (in Input) Batch() *engines.Batch {
	b := &engines.Batch{KeyType: in.Order.KeyType}
	b.Append(in.Records...)
	return b
}

// Compare fails the test unless got is the records in their stable order.
func (in Input) Compare(t *testing.T, got []engines.Record) {
	t.Helper()
	want := slices.SortedStableFunc(slices.Values(in.Records), in.Order.Compare)
	if len(got) != len(want) {
		t.Fatalf("%+v: got %d records, want %d", in.Order, len(got), len(want))
	}
	for i, w := range want {
		if g := got[i]; in.Order.Compare(g, w) != 0 || !bytes.Equal(g.Value, w.Value) {
			t.Fatalf("%+v: record %d is %d %.60q %.20q, want %d %.60q %.20q", in.Order, i, g.Int, g.Text, g.Value, w.Int, w.Text, w.Value)
		}
	}
}

// Check gives the records to sort in splits, and compares what it writes.
func (in Input) Check(t *testing.T, sort func(engines.Source, engines.Sink) error) {
	t.Helper()
	var dst sink
	if err := sort(in.Source(), &dst); err != nil {
		t.Fatalf("%+v: %v", in.Order, err)
	}
	in.Compare(t, dst.records)
}

// Source returns the records in splits, for any number of goroutines.
func (in Input) Source() engines.Source { return &source{input: in} }

// Discard is a sink that keeps nothing.
type Discard struct{}

// Write implements [engines.Sink].
func (Discard) Write(context.Context, int, *engines.Batch) error { return nil }

type source struct {
	input Input
	taken atomic.Int64 // splits
}

func (s *source) Each(ctx context.Context, f func(int, *engines.Batch) error) error {
	var b engines.Batch
	for ctx.Err() == nil {
		split := int(s.taken.Add(1) - 1)
		rest := s.input.Records[min(split*splitRecords, len(s.input.Records)):]
		if len(rest) == 0 {
			break
		}
		b.Reset(s.input.Order.KeyType)
		b.Append(rest[:min(splitRecords, len(rest))]...)
		if err := f(split, &b); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// A sink makes each block wait for those before it.
type sink struct {
	queue   turn.Queue
	records []engines.Record
}

func (s *sink) Write(ctx context.Context, block int, b *engines.Batch) error {
	return s.queue.Run(ctx, block, func() error {
		for r := range b.Records() {
			s.records = append(s.records, r.Clone())
		}
		return nil
	})
}
