package job

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/input"
	"github.com/onesort/onesort/internal/layout"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/job/storage"
)

// An Input is a job's inputs, parsed and mapped, as an [engines.Source].
type Input struct {
	ctx       context.Context
	job       Job
	files     *storage.Listing
	ownsFiles bool
	budget    budget

	layout  *layout.Layout
	source  *input.Source
	from    recordSource // source, unless the records come from a cluster's shuffle
	badRows *badRows
	records atomic.Int64 // handed to the engine
	bytes   atomic.Int64
}

type recordSource interface {
	engines.Source
	Done() error // fails unless every record has been read
}

// Open starts to read the job's inputs, and writes nothing. If BadRows is set,
// bad rows are passed over, up to their cap. The caller must close the Input.
func (j Job) Open(ctx context.Context) (*Input, error) {
	if err := j.validateReading(); err != nil {
		return nil, err
	}
	files, err := j.list(ctx, storage.ListOptions{})
	if err != nil {
		return nil, err
	}
	j.Merge = false // the inputs are read one after another
	in := j.newInput(ctx, files)
	in.ownsFiles = true
	if err := in.source.Start(); err != nil {
		in.Close()
		return nil, j.withRemedy(err)
	}
	return in, nil
}

func (j Job) list(ctx context.Context, opts storage.ListOptions) (*storage.Listing, error) {
	opts.Stdin, opts.Memory, opts.TempDir, opts.Compression = j.Stdin, j.memory()/listingShare, j.Spill.Dir, j.partSuffix()
	return j.Storage.Find(ctx, j.Inputs, opts)
}

func (j Job) newInput(ctx context.Context, files *storage.Listing) *Input {
	in := &Input{ctx: ctx, job: j, files: files, badRows: newBadRows(j)}
	in.budget = j.newBudget(in.textSize(), files.Compressed).forFiles(files.Len(), j.Merge)

	in.layout = layout.New(in.spec())
	in.source = input.New(ctx, files.Len(), in.file, in.config())
	in.from, in.badRows.mostRows = in.source, sync.OnceValues(in.source.MostRows)
	return in
}

func (in *Input) spec() layout.Spec {
	spec, replaced := in.job.spec(), in.files.Replaced
	spec.LongestCopy = int(in.budget.total / copyShare)
	spec.Replaces = func(file string) bool { return replaced == file || replaced != "" && in.job.OutputDir != "" }
	return spec
}

func (in *Input) config() input.Config {
	return input.Config{
		Form:       in.job.spec().FormOptions(),
		SplitSize:  int(in.budget.splitSize),
		LongestRow: int(in.budget.longestRow),
		Builder:    in.layout.Builder,
		KeyType:    func() engines.KeyType { return in.layout.Order().KeyType },
		Notice:     in.job.Notice,
		BadRow:     in.badRows.add,
		End:        func() error { return in.badRows.checkShare(in.rowsRead()) },
	}
}

func (in *Input) file(i int) input.File {
	f := in.files.At(i)
	f.Memory = in.budget.reader
	return input.File{Name: f.Name, Size: f.Size, Open: func(ctx context.Context) (input.Reader, error) {
		r, err := f.Open(ctx)
		if err != nil {
			return nil, err
		}
		return r, nil
	}}
}

// textSize returns the bytes to be parsed, or -1 if that is unknown.
func (in *Input) textSize() int64 {
	if in.files.Compressed {
		return -1
	}
	return in.files.Stored
}

func (in *Input) rowsRead() int64 {
	stats := &in.source.Stats
	return stats.Records.Load() + stats.Bad.Load() + stats.Dropped.Load()
}

// Each implements [engines.Source].
func (in *Input) Each(ctx context.Context, f func(split int, b *engines.Batch) error) error {
	var mapped engines.Batch
	return in.from.Each(ctx, func(split int, b *engines.Batch) (err error) {
		if b, err = in.mapAndCount(&mapped, b); err != nil {
			return err
		}
		return f(split, b)
	})
}

// mapAndCount returns b, or what the job's Map makes of it in scratch.
func (in *Input) mapAndCount(scratch, b *engines.Batch) (*engines.Batch, error) {
	if in.job.Map != nil {
		if err := in.mapBatch(scratch, b); err != nil {
			return nil, fmt.Errorf("map: %w", err)
		}
		b = scratch
	}
	in.records.Add(int64(b.Len()))
	in.bytes.Add(mem.FieldBytes(b))
	return b, nil
}

func (in *Input) mapBatch(dst, src *engines.Batch) (broken error) {
	dst.Reset(src.KeyType)
	emit := func(r engines.Record) {
		switch in.job.Reduce {
		case Count:
			r.Value = nil
		case Sum:
			if bytes.IndexByte(r.Value, '\t') >= 0 { // which would start a label
				broken = fmt.Errorf("cannot sum %.40q: not a number", r.Value)
			}
		}
		broken = cmp.Or(broken, in.checkEmitted(r))
		dst.Append(r)
	}
	for r := range src.Records() {
		if err := in.job.Map(r, emit); err != nil {
			return err
		}
	}
	return broken
}

// checkEmitted refuses a record of a user's function that would be two rows.
func (in *Input) checkEmitted(r engines.Record) error {
	if in.layout.Pairs() && (bytes.ContainsAny(r.Text, "\r\n") || bytes.ContainsAny(r.Value, "\r\n")) {
		return errors.New("the function emitted a line end")
	}
	return nil
}

// Header returns the output's header without its line end, as far as the files
// read so far have settled it, or nil.
func (in *Input) Header() []byte { return bytes.TrimSuffix(in.layout.Header(), []byte("\n")) }

// Close releases the input. No call of Each may be running.
func (in *Input) Close() {
	in.source.Close()
	if in.ownsFiles {
		in.files.Close()
	}
}
