package job

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/internal/input"
	"github.com/onesort/onesort/internal/layout"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/output"
	"github.com/onesort/onesort/internal/reduce"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/shuffle"
	"github.com/onesort/onesort/job/storage"
)

// A report is what a task leaves for [plan.Commit], as JSON.
type report struct {
	Counters Counters
	Shuffled int64 // records sent, or received

	// Only a map has these.
	Lines []int64        // in each of its pieces
	Units map[int]string // met after the sample, in which all maps must agree
}

// A setAside is a bad row, in a map's file of them. A map cannot know how many
// lines are above its piece.
type setAside struct {
	File string // a piece's label
	Line int64
	Row  rows.BadRow
}

func taskFile(dir, kind string, task int) string { return fmt.Sprintf("%s/%s-%d", dir, kind, task) }

func loadPlan(data []byte, resources Job) (p *plan, err error) {
	p = new(plan)
	if err := json.Unmarshal(data, p); err != nil {
		return nil, err
	}
	var args []string
	for _, arg := range p.Args {
		args = append(args, string(arg))
	}
	p.job, err = ParseArgs(args)
	p.job.Storage, p.job.Memory, p.job.Workers, p.job.Spill = resources.Storage, resources.Memory, resources.Workers, resources.Spill
	p.job.Engine = external.Engine{} // which spills only if it must
	return p, err
}

// resume returns an attempt on files whose layout is the plan's.
func (p *plan) resume(ctx context.Context, files *storage.Listing) *attempt {
	in := p.job.newInput(ctx, files)
	in.layout = layout.Resume(in.spec(), p.Layout)
	return &attempt{Job: p.job, input: in, engine: p.job.Engine, total: in.records.Load}
}

// Map implements [tasks.Runner].
func (p *plan) Map(ctx context.Context, task int, dir string, send func(reducer int, block []byte) error) error {
	s := p.Shares[task]
	files, err := p.find(ctx, s.Pieces)
	if err != nil {
		return err
	}
	defer files.Close()
	a := p.resume(ctx, files)
	defer a.input.Close()

	var r report
	err = p.withBadRowsFile(ctx, taskFile(dir, "bad", task), func(badRows io.Writer) error {
		a.input.readPieces(s.Pieces, &r, gob.NewEncoder(badRows))
		sender := &shuffle.Sender{
			Map: task, Reducers: p.Reducers, Partition: p.partitioner(s, a.input.layout.Order()),
			Memory: a.input.budget.engine / 4, Send: send,
		}
		a.input.budget.engine -= sender.Memory
		if err := a.mapped(ctx, sender); err != nil {
			return explainCut(err, s.Pieces)
		}
		err := sender.Complete()
		r.Counters, r.Shuffled, r.Units = a.counters(), sender.Records, a.input.layout.LateUnits()
		r.Counters.MaterializedBytes += sender.Bytes
		r.Counters.ReduceInputGroups, r.Counters.ReduceInputRecords, r.Counters.Splits = 0, 0, 1
		return err
	})
	if err != nil {
		return err
	}
	return p.writeReport(ctx, taskFile(dir, "map", task), r)
}

// find lists the files of pieces, which must be as the plan saw them.
func (p *plan) find(ctx context.Context, pieces []piece) (*storage.Listing, error) {
	if len(pieces) == 0 {
		return new(storage.Listing), nil
	}
	j := p.job
	for _, part := range pieces {
		j.Inputs = append(j.Inputs, part.Name)
	}
	files, err := j.list(ctx, storage.ListOptions{})
	if err != nil {
		return nil, err
	}
	for i, part := range pieces {
		if files.Len() != len(pieces) || files.At(i).Size != part.Size {
			files.Close()
			return nil, fmt.Errorf("%s has changed since the job began", part.Name)
		}
	}
	return files, nil
}

// readPieces makes the input read only pieces of its files, and note their lines in r.
func (in *Input) readPieces(pieces []piece, r *report, badRows *gob.Encoder) {
	config := in.config()
	config.End = nil // the share of bad rows is that of the whole job
	config.FileEnd = func(_ int, lines int64) { r.Lines = append(r.Lines, lines) }
	config.BadRow = func(file string, line int64, row rows.BadRow) error {
		if err := in.badRows.add(file, line, row); err != nil {
			return err
		}
		return badRows.Encode(setAside{file, line, row})
	}
	in.source.Close()
	in.source = input.New(in.ctx, len(pieces), func(i int) input.File {
		f := in.file(i)
		f.Name, f.From, f.To = pieces[i].label(), pieces[i].From, pieces[i].To
		return f
	}, config)
	in.from = in.source
}

// explainCut says how to keep a file whole, if a row may have been cut in two.
// The task before the cut sees that for certain, but the one after it sees only a bad row.
func explainCut(err error, pieces []piece) error {
	const hint = "if a field of this file holds a line end, -D mapreduce.input.fileinputformat.split.maxsize=1000t gives all the input to one map"
	bad, isBad := errors.AsType[*BadRowError](err)
	if errors.Is(err, input.ErrCutRow) || isBad && pieces[0].From > 0 && pieces[0].Quoted && bad.File == pieces[0].label() {
		return fmt.Errorf("%w; %s", err, hint)
	}
	return err
}

func (p *plan) partitioner(s share, order engines.Order) shuffle.Partitioner {
	if p.job.hashed() {
		return func(b *engines.Batch, i int) int { return output.HashPart(b.KeyType, b.Record(i), p.Reducers) }
	}
	return shuffle.ByRange(p.Cuts, order, s.From, s.To, int64(float64(p.Records)*(s.To-s.From)))
}

// mapped is the stage of a map task. It sorts only if that leaves fewer records to
// send, since the reducer must sort them anyway.
func (a *attempt) mapped(ctx context.Context, dst engines.Sink) error {
	switch {
	case a.Reduce != nil:
		return a.sorted(ctx, &combiningSink{next: dst, combine: a.reducer().Combiner(new(reduce.Counts))})
	case a.limitsGroups():
		return a.limitedPerGroup(a.sorted)(ctx, dst)
	case a.Limit != nil:
		return a.sorted(ctx, &output.PerLimit{Next: dst, Limit: *a.Limit, Same: func(_, _ engines.Record) bool { return true }})
	}
	if err := a.input.Each(ctx, func(split int, b *engines.Batch) error { return dst.Write(ctx, split, b) }); err != nil {
		return err
	}
	return a.input.from.Done()
}

// A combiningSink combines each block, which an engine is free not to do.
type combiningSink struct {
	next    engines.Sink
	combine func(dst, sorted *engines.Batch) error
	batches mem.FreeList[engines.Batch]
}

func (s *combiningSink) Write(ctx context.Context, block int, b *engines.Batch) error {
	combined := s.batches.Get()
	defer s.batches.Put(combined)
	combined.Reset(b.KeyType)
	if err := s.combine(combined, b); err != nil {
		return err
	}
	return s.next.Write(ctx, block, combined)
}

// Reduce implements [tasks.Runner].
func (p *plan) Reduce(ctx context.Context, task int, dir string, next func(buffer []byte) ([]byte, error)) error {
	a := p.resume(ctx, new(storage.Listing))
	defer a.input.Close()
	defer a.abortTarget()
	a.input.from = &shuffle.Receiver{Reducer: task, Maps: p.Maps(), KeyType: a.input.layout.Order().KeyType, Next: next}
	a.input.budget.tally = 0 // the records are partial counts by now
	a.OutputDir, a.BadRows, a.noHeader = taskFile(dir, "parts", task), "", task > 0
	if p.Reducers > 1 {
		a.Partitions = 1
	}
	if err := a.write(ctx); err != nil {
		return err
	}
	r := report{Counters: a.counters(), Shuffled: a.input.records.Load()}
	r.Counters.MapOutputRecords, r.Counters.MapOutputBytes = 0, 0
	return p.writeReport(ctx, taskFile(dir, "reduce", task), r)
}

func (p *plan) withBadRowsFile(ctx context.Context, name string, write func(io.Writer) error) error {
	if p.job.BadRows == "" {
		return write(io.Discard)
	}
	return p.writeFile(ctx, name, write)
}

func (p *plan) writeReport(ctx context.Context, name string, r report) error {
	return p.writeFile(ctx, name, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}

func (p *plan) writeFile(ctx context.Context, name string, write func(io.Writer) error) error {
	file, err := p.job.Storage.Create(ctx, name, storage.WriteOptions{Memory: mib, Workers: 1})
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}
