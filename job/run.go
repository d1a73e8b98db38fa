package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/job/storage"
)

// Run does the job. If it fails or ctx ends, files at the output's path are as
// they were, and nothing is left behind.
func (j Job) Run(ctx context.Context) (Counters, error) {
	if err := j.Validate(); err != nil {
		return Counters{}, err
	}
	result := j.Output
	if j.OutputDir != "" {
		result = j.OutputDir + "/"
	}
	files, err := j.Storage.List(ctx, j.Inputs, j.Stdin, result, j.BadRows)
	if err != nil {
		return Counters{}, err
	}
	if j.Notice != nil {
		j.Notice = withoutRepeats(j.Notice)
	}

	first := j.newAttempt(ctx, files)
	counters, err := first.run(ctx)
	if !errors.Is(err, engines.ErrMemory) || first.engine.Name() == (external.Engine{}).Name() {
		return counters, err
	}
	if j.Engine != nil || first.sink.started() {
		return counters, fmt.Errorf("engine %s: %w within %s; --engine external sorts input of any size",
			first.engine.Name(), err, humanize.IBytes(uint64(first.input.budget.total)))
	}
	j.Engine = external.Engine{} // the estimate was wrong
	return j.newAttempt(ctx, files).run(ctx)
}

// withoutRepeats keeps a second attempt from saying again what the first said.
func withoutRepeats(notice func(string)) func(string) {
	said := map[string]bool{}
	return func(message string) {
		if !said[message] {
			said[message] = true
			notice(message)
		}
	}
}

// An attempt is one run of a job with one engine.
type attempt struct {
	Job
	input    *Input
	size     engines.Size // zero if unknown
	engine   engines.Engine
	spills   engines.Counters
	combiner combiner
	result   *result
	sink     *sink
}

func (j Job) newAttempt(ctx context.Context, files []storage.Input) *attempt {
	a := &attempt{Job: j, input: j.newInput(ctx, files)}
	if a.input.textSize() > smallInput {
		a.size, _ = a.input.Size() // whatever stops the sample will stop the run, in its turn
	}
	a.engine = j.choose(a.input, a.size)
	a.result = newResult(j, a.input)
	a.sink = newSink(j, a.input.budget, a.result)
	return a
}

func (a *attempt) run(ctx context.Context) (Counters, error) {
	defer a.input.Close()
	if a.Progress != nil {
		defer a.reportProgress()()
	}
	err := a.sort(ctx)
	return a.counters(), err
}

func (a *attempt) sort(ctx context.Context) error {
	opts := a.engineOptions(a.input.budget)
	opts.Counters = &a.spills
	if a.Reduce != nil && a.Reduce.Combine != nil {
		a.combiner.reducer = a.Reduce
		opts.Combine = a.combiner.combine
	}
	if err := a.checkRoom(opts); err != nil {
		return err
	}

	defer a.result.abort()
	if err := a.result.create(ctx, a.leastOutput()); err != nil {
		return err
	}
	commitBadRows := func() error { return nil }
	if a.BadRows != "" {
		file, err := a.Storage.Create(ctx, a.BadRows, storage.WriteOptions{Memory: mib, Workers: 1})
		if err != nil {
			return err
		}
		defer file.Abort()
		a.input.badRows.file, commitBadRows = file, file.Commit
	}

	var source engines.Source = a.input
	if a.Reduce == Count {
		source = tallyingSource{a.input, &a.combiner}
	}
	defer a.sink.abort()
	err := a.engine.Sort(ctx, source, a.sink, opts)
	if err == nil {
		err = a.sink.finish()
	}
	if err != nil && !errors.Is(err, errLimitReached) {
		return err
	}
	if err := a.result.complete(ctx); err != nil {
		return err
	}
	// The output may replace the input, so the rows set aside must be safe first.
	if err := commitBadRows(); err != nil {
		return err
	}
	return a.result.commit()
}

// plainly scales down an estimate of disk space, which is from a sample, to
// what is sure enough to refuse a job for.
func plainly(bytes int64) int64 { return bytes / 4 * 3 }

func (a *attempt) keepsAllRows() bool { return a.Limit == nil && a.Reduce == nil && a.Map == nil }

func (a *attempt) leastOutput() int64 {
	if !a.keepsAllRows() {
		return 0
	}
	return plainly(a.size.Bytes + a.size.Records)
}

// checkRoom refuses a job whose buffer or spills cannot fit.
func (a *attempt) checkRoom(opts engines.Options) error {
	if a.Spill.Buffer > opts.Memory {
		return fmt.Errorf("a sort buffer (io.sort.mb) of %s cannot fit in --memory %s",
			humanize.IBytes(uint64(a.Spill.Buffer)), humanize.IBytes(uint64(a.input.budget.total)))
	}
	var need int64
	if a.keepsAllRows() && !a.Spill.Compress {
		need = plainly(a.engine.Estimate(a.size, opts).Temp)
	}
	if a.spoolsParts() {
		need += a.leastOutput()
	}
	if a.Spill.Dir != "" {
		need = max(need, 1) // a mistyped folder should not wait for the first large input
	}
	return a.Storage.CheckSpace(a.Spill.Dir, need)
}

func (a *attempt) counters() Counters {
	stats, mapped := &a.input.source.Stats, a.input.records.Load()
	c := Counters{
		Engine:               a.engine.Name(),
		MapInputRecords:      a.input.rowsRead(),
		MapOutputRecords:     mapped,
		MapOutputBytes:       a.input.bytes.Load(),
		MaterializedBytes:    a.spills.SpilledBytes.Load(),
		CombineInputRecords:  a.combiner.in.Load(),
		CombineOutputRecords: a.combiner.out.Load(),
		SpilledRecords:       a.spills.SpilledRecords.Load(),
		ReduceInputGroups:    a.sink.groups,
		ReduceInputRecords:   a.sink.records.Load(),
		ReduceOutputRecords:  a.result.rows,
		BytesRead:            stats.Stored.Load(),
		BytesWritten:         a.result.bytes,
		Splits:               stats.Splits.Load(),
		Spills:               a.spills.Spills.Load(),
		DiskRuns:             a.spills.DiskRuns.Load(),
		MergePasses:          a.spills.MergePasses.Load(),
		SkippedRows:          stats.Skipped.Load(),
		MissingKeys:          stats.Missing.Load(),
		BadRows:              a.input.badRows.count.Load(),
	}
	if a.KeyType == engines.Int {
		c.MapOutputBytes += 8 * mapped
	}
	return c
}
