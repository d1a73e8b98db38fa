// Package extsort plugs github.com/lanrat/extsort into onesort as an engine,
// from a module of its own and through exported names only.
package extsort

import (
	"cmp"
	"context"

	lanrat "github.com/lanrat/extsort"
	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
)

// Engine sorts chunks of records, spills them, and merges them in one pass.
type Engine struct{}

const (
	// The library sizes its chunks in records, so Options.Memory holds only
	// for records of about this size.
	recordBytes = 128

	defaultMemory = 256 << 20
	blockRecords  = 4096
)

func (Engine) Name() string { return "extsort" }

func (Engine) Estimate(size engines.Size, opts engines.Options) engines.Estimate {
	need, memory := size.Bytes+recordBytes*size.Records, cmp.Or(opts.Memory, defaultMemory)
	if need <= memory {
		return engines.Estimate{Memory: need}
	}
	return engines.Estimate{Memory: memory, Temp: size.Bytes + 16*size.Records}
}

func (Engine) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	// The library's sort is not stable, so position in the input breaks ties.
	compare := func(a, b item) int {
		return cmp.Or(opts.Compare(a.Record, b.Record), cmp.Compare(a.position, b.position))
	}
	input := make(chan item, blockRecords)
	sorter, output, sortErr := lanrat.Generic(input, decode, encode, compare, config(opts))

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return read(ctx, src, input) })
	group.Go(func() error {
		sorter.Sort(ctx)
		if err := write(ctx, dst, opts.KeyType, output); err != nil {
			return err
		}
		return <-sortErr
	})
	err := group.Wait()
	for range output {
		// The library closes its output once it has removed its file.
	}
	return err
}

func config(opts engines.Options) *lanrat.Config {
	c := lanrat.DefaultConfig()
	c.NumWorkers = cmp.Or(opts.Workers, c.NumWorkers)
	c.TempFilesDir = opts.Spill.Dir
	chunksInMemory := int64(3*c.NumWorkers + 3)
	chunkBytes := cmp.Or(opts.Spill.Buffer, cmp.Or(opts.Memory, defaultMemory)/chunksInMemory)
	c.ChunkSize = int(max(chunkBytes/recordBytes, 1))
	return c
}

// read closes input only after the last record, so that the library cannot
// take a failed read for the end. A failure stops it through ctx.
func read(ctx context.Context, src engines.Source, input chan<- item) error {
	var position uint64
	err := src.Each(ctx, func(_ int, b *engines.Batch) error {
		for r := range b.Records() {
			select {
			case input <- item{r.Clone(), position}:
				position++
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	if err == nil {
		close(input)
	}
	return err
}

func write(ctx context.Context, dst engines.Sink, keyType engines.KeyType, output <-chan item) error {
	b, block := engines.Batch{KeyType: keyType}, 0
	for it := range output {
		if b.Append(it.Record); b.Len() < blockRecords {
			continue
		}
		if err := dst.Write(ctx, block, &b); err != nil {
			return err
		}
		b.Reset(keyType)
		block++
	}
	if b.Len() == 0 {
		return nil
	}
	return dst.Write(ctx, block, &b)
}
