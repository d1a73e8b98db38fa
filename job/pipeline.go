package job

import (
	"context"
	"errors"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/internal/audit"
	"github.com/onesort/onesort/internal/output"
	"github.com/onesort/onesort/internal/reduce"
	"github.com/onesort/onesort/internal/spool"
)

// A stage writes records to dst in the order of the output. It fails unless it
// has accounted for every record that it was given.
type stage func(ctx context.Context, dst engines.Sink) error

// pipeline returns the stages between the input and the output.
func (a *attempt) pipeline() stage {
	s := a.sorted
	if a.Merge {
		s = a.merged
	}
	if a.Reduce != nil {
		s = a.reduced(s)
	}
	if a.Rank {
		s = a.ranked(s)
	}
	if a.limitsGroups() {
		s = a.limitedPerGroup(s)
	}
	if a.countsFirst() {
		s = a.counted(s)
	}
	return s
}

func (j Job) limitsGroups() bool { return j.Per != "" && j.Limit != nil }

// countsFirst says whether parts are cut by rank from rows whose number is not
// known until they have all been made.
func (j Job) countsFirst() bool {
	return j.Partitions > 1 && j.Partitioner == Range && (j.Reduce != nil || j.limitsGroups() || j.Merge)
}

func (a *attempt) sorted(ctx context.Context, dst engines.Sink) error {
	opts := a.engineOptions(a.input.budget, a.input.layout.Order())
	if a.Map == nil {
		opts.Sample = a.size.Sample
	}
	opts.Counters = &a.spills
	var source engines.Source = a.input
	if a.Reduce != nil {
		opts.Combine = a.reducer().Combiner(&a.combined)
	}
	if a.input.budget.tally > 0 && !a.input.layout.Labelled() {
		source = reduce.TallySource{
			Source: source, ExtraSplit: a.input.source.ExtraSplit,
			KeyType: opts.KeyType, Sums: a.Reduce == Sum, Memory: a.input.budget.tally, Counts: &a.combined,
		}
	}
	a.audit.Next, a.audit.Order, a.audit.Notice = dst, opts.Order, a.Notice
	err := a.engine.Sort(ctx, source, &a.audit, opts)
	err = checkEngine(&a.audit, err, opts, a.input.records.Load()-a.combined.In.Load()+a.combined.Out.Load())
	if err == nil || errors.Is(err, output.ErrLimit) {
		if unread := a.input.from.Done(); unread != nil {
			return unread
		}
	}
	return err
}

// checkEngine returns the error of an engine that was given so many records.
func checkEngine(written *audit.Sink, err error, opts engines.Options, given int64) error {
	least := given
	if opts.Limit > 0 {
		least = min(given, opts.Limit)
	}
	return written.Check(err, output.ErrLimit, least, given)
}

func (a *attempt) reduced(from stage) stage {
	return func(ctx context.Context, dst engines.Sink) error {
		sink := &reduce.Sink{Reducer: a.reducer(), Next: dst, Describe: a.input.layout.Describe, BatchSize: int(a.input.budget.chunkSize / 2)}
		defer sink.Close()
		if err := from(ctx, sink); err != nil {
			return err
		}
		return sink.Complete(ctx)
	}
}

// ranked sorts the results of a reducer again, by result. The sort is stable,
// so equal results stay in the order of their keys.
func (a *attempt) ranked(from stage) stage {
	return func(ctx context.Context, dst engines.Sink) error {
		opts := a.engineOptions(a.input.budget, a.input.layout.RankOrder())
		opts.Counters, opts.Limit = &a.spills, a.limitHint()
		return a.withSpool(ctx, from, opts.KeyType, a.input.layout.Finish, func(results *spool.Spool) error {
			engine := a.Engine
			if engine == nil {
				engine = external.Engine{}
			}
			written := &audit.Sink{Next: dst, Order: opts.Order, Notice: a.Notice}
			return checkEngine(written, engine.Sort(ctx, results, written, opts), opts, results.Size.Records)
		})
	}
}

func (a *attempt) limitedPerGroup(from stage) stage {
	return func(ctx context.Context, dst engines.Sink) error {
		return from(ctx, &output.PerLimit{Next: dst, Limit: *a.Limit, Same: a.input.layout.SamePer})
	}
}

// counted holds all records back until their number is known.
func (a *attempt) counted(from stage) stage {
	return func(ctx context.Context, dst engines.Sink) error {
		order := a.input.layout.Order()
		if a.Rank {
			order = a.input.layout.RankOrder()
		}
		return a.withSpool(ctx, from, order.KeyType, nil, func(records *spool.Spool) error {
			a.total = func() int64 { return records.Size.Records }
			return records.Each(ctx, func(split int, b *engines.Batch) error { return dst.Write(ctx, split, b) })
		})
	}
}

// withSpool keeps what a stage writes, for use to read.
func (a *attempt) withSpool(
	ctx context.Context, from stage, keyType engines.KeyType, convert func(dst, src *engines.Batch), use func(*spool.Spool) error,
) error {
	b := a.input.budget
	s := &spool.Spool{KeyType: keyType, Convert: convert, Memory: int(b.spool / 2), FrameSize: int(b.chunkSize / 4), CreateTemp: a.createTemp}
	defer s.Close()
	if err := from(ctx, s); err != nil {
		return err
	}
	if err := s.Complete(); err != nil {
		return err
	}
	return use(s)
}

func (j Job) createTemp() (engines.TempFile, error) { return j.Storage.CreateTemp(j.Spill.Dir) }
