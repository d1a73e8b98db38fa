package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/input"
	"github.com/onesort/onesort/internal/merge"
	"github.com/onesort/onesort/internal/output"
)

// merged is the first stage of a job whose inputs are in order already.
func (a *attempt) merged(ctx context.Context, dst engines.Sink) error {
	b, least := a.input.budget, int64(leastPerMerged)
	if a.input.files.Compressed {
		least *= 4
	}
	if n := int64(a.input.files.Len()); b.engine < n*least {
		return a.Errorf("to --merge %d inputs, --memory must be at least %s; without --merge they are sorted in any memory",
			n, humanize.IBytes(uint64(2*n*least+32*mib)))
	}
	var inputs []merge.Input
	for {
		cursor, err := a.input.source.NextFile()
		if err != nil {
			return err
		}
		if cursor == nil {
			break
		}
		defer cursor.Close()
		inputs = append(inputs, &mergeInput{ctx: ctx, in: a.input, cursor: cursor})
	}

	opts := engines.Options{Order: a.input.layout.Order()}
	a.audit.Next, a.audit.Order = dst, opts.Order
	merger := merge.New(inputs, opts.Order, int(min(b.chunkSize/2, 512*kib)))
	err := merger.Run(ctx, &a.audit, b.workers)
	if err == nil || errors.Is(err, output.ErrLimit) {
		err = cmp.Or(merger.Drain(), a.input.source.Done(), err)
	}
	if errors.Is(err, merge.ErrOrder) {
		return a.Errorf("%w; --merge needs each input to be sorted by the same keys", err)
	}
	return checkEngine(&a.audit, err, opts, a.input.records.Load())
}

// A mergeInput is a [merge.Input].
type mergeInput struct {
	ctx    context.Context
	in     *Input
	cursor *input.Cursor
	mapped engines.Batch
}

func (m *mergeInput) Next() (*engines.Batch, error) {
	b, err := m.cursor.Next(m.ctx)
	if b == nil || err != nil {
		return nil, err
	}
	return m.in.mapAndCount(&m.mapped, b)
}

func (m *mergeInput) Place(i int) string {
	if m.in.job.Map != nil {
		return m.cursor.Name() // mapped records have no line
	}
	return fmt.Sprintf("%s:%d", m.cursor.Name(), m.cursor.Line(i))
}
