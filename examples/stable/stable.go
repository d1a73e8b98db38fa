// Package stable is the smallest engine that passes the conformance suite.
package stable

import (
	"context"
	"slices"

	"github.com/onesort/onesort/engines"
)

// Engine sorts in memory with the standard library.
type Engine struct{}

func (Engine) Name() string { return "stable" }

func (Engine) Estimate(size engines.Size, _ engines.Options) engines.Estimate {
	return engines.Estimate{Memory: 2*size.Bytes + 128*size.Records}
}

func (Engine) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	// One goroutine gets the splits in rising order, which is input order.
	var records []engines.Record
	err := src.Each(ctx, func(_ int, b *engines.Batch) error {
		for r := range b.Records() {
			records = append(records, r.Clone()) // the batch is only lent
		}
		return nil
	})
	if err != nil {
		return err
	}

	slices.SortStableFunc(records, opts.Compare)

	var b engines.Batch
	for block, chunk := range slices.Collect(slices.Chunk(records, 4096)) {
		b.Reset(opts.KeyType)
		b.Append(chunk...)
		if err := dst.Write(ctx, block, &b); err != nil {
			return err
		}
	}
	return nil
}
