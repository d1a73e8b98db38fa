package job

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/input"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/job/storage"
)

// An Input is a job's inputs, parsed and mapped, as an [engines.Source].
type Input struct {
	ctx    context.Context
	job    Job
	files  []storage.Input
	stored int64 // in all files; -1 if one is a stream
	packed bool  // one of them is compressed
	budget budget

	source  *input.Source
	badRows *badRows
	records atomic.Int64 // handed to the engine
	bytes   atomic.Int64
}

// Open lists the job's inputs for reading, and writes nothing. If BadRows is
// set, bad rows are passed over, up to their cap. The caller must close the Input.
func (j Job) Open(ctx context.Context) (*Input, error) {
	if err := j.validateReading(); err != nil {
		return nil, err
	}
	files, err := j.Storage.List(ctx, j.Inputs, j.Stdin)
	if err != nil {
		return nil, err
	}
	return j.newInput(ctx, files), nil
}

func (j Job) newInput(ctx context.Context, files []storage.Input) *Input {
	in := &Input{ctx: ctx, job: j, files: files}
	for _, f := range files {
		in.packed = in.packed || f.Compressed
		if f.Size < 0 || in.stored < 0 {
			in.stored = -1
		} else {
			in.stored += f.Size
		}
	}
	in.budget = j.newBudget(in.textSize(), in.packed)
	for i := range files {
		files[i].Memory = storage.ReaderMemory + in.budget.decoder
	}
	in.badRows = newBadRows(j)
	in.source = input.New(ctx, files, input.Config{
		Rows:       j.RowOptions(),
		SplitSize:  int(in.budget.splitSize),
		LongestRow: int(in.budget.longestRow),
		Notice:     j.Notice,
		BadRow:     in.badRows.add,
		End:        func() error { return in.badRows.checkShare(in.rowsRead()) },
	})
	return in
}

// textSize returns the bytes to be parsed, or -1 if that is unknown.
func (in *Input) textSize() int64 {
	if in.packed {
		return -1
	}
	return in.stored
}

func (in *Input) rowsRead() int64 {
	n := in.source.Stats.Records.Load() + in.badRows.count.Load()
	if in.job.Missing == MissingSkip {
		n += in.source.Stats.Missing.Load()
	}
	return n
}

// Each implements [engines.Source].
func (in *Input) Each(ctx context.Context, f func(split int, b *engines.Batch) error) error {
	var mapped engines.Batch
	return in.source.Each(ctx, func(split int, b *engines.Batch) error {
		if in.job.Map != nil {
			if err := in.job.mapBatch(&mapped, b); err != nil {
				return err
			}
			b = &mapped
		}
		in.records.Add(int64(b.Len()))
		in.bytes.Add(spanBytes(b.Values) + spanBytes(b.Texts))
		return f(split, b)
	})
}

func (j Job) mapBatch(dst, src *engines.Batch) error {
	dst.Reset(src.KeyType)
	keepValues := j.Reduce == nil || j.Reduce.values != rows.ValueNone
	emit := func(r engines.Record) {
		if !keepValues {
			r.Value = nil
		}
		dst.Append(r)
	}
	for r := range src.Records() {
		if err := j.Map(r, emit); err != nil {
			return fmt.Errorf("map: %w", err)
		}
	}
	return nil
}

func spanBytes(spans []engines.Span) int64 {
	var n uint64
	for _, s := range spans {
		n += uint64(s.End - s.Start)
	}
	return int64(n)
}

// Header returns the first header line among the files read so far, or nil.
func (in *Input) Header() []byte { return in.source.Header() }

// Close releases the input. No call of Each may be running.
func (in *Input) Close() { in.source.Close() }

// Size estimates the whole input from its first rows, and leaves it unread. It
// fails for a pipe, and if those rows do.
func (in *Input) Size() (engines.Size, error) {
	if in.stored < 0 {
		return engines.Size{}, errors.New("the size of a stream cannot be known before it is read")
	}
	j := in.job
	j.Notice, j.Map = nil, nil
	j.SplitSize = clamp(in.stored/64, 16*kib, in.budget.splitSize)
	enough := j.SplitSize
	if in.packed {
		enough = 2 * mib // decoders read ahead, which blurs a shorter sample
	}
	probe := j.newInput(in.ctx, in.files)
	defer probe.Close()
	sample := &engines.Batch{KeyType: j.KeyType}
	errEnough := errors.New("enough")
	err := probe.Each(in.ctx, func(split int, b *engines.Batch) error {
		if split == 0 && int64(len(b.Data)) <= 2*j.SplitSize {
			for r := range b.Records() {
				sample.Append(r)
			}
		}
		if probe.source.Stats.Stored.Load() >= enough {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return engines.Size{}, err
	}
	scale := float64(in.stored) / float64(max(probe.source.Stats.Stored.Load(), 1))
	return engines.Size{
		Records: int64(scale * float64(probe.records.Load())),
		Bytes:   int64(scale * float64(probe.bytes.Load())),
		Sample:  sample,
	}, nil
}
