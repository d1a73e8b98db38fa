package job

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/internal/audit"
	"github.com/onesort/onesort/internal/output"
	"github.com/onesort/onesort/internal/reduce"
	"github.com/onesort/onesort/job/storage"
)

// Run does the job. If it fails or ctx ends, files at the output's path are as
// they were, and nothing is left behind.
func (j Job) Run(ctx context.Context) (Counters, error) {
	if err := j.Validate(); err != nil {
		return Counters{}, err
	}
	if j.Stdout == nil {
		j.Stdout = os.Stdout
	}
	outputs := storage.ListOptions{Result: j.Output, Stdout: j.Stdout, BadRows: j.BadRows}
	if j.OutputDir != "" {
		outputs.Result = j.OutputDir + "/"
	}
	files, err := j.list(ctx, outputs)
	if err != nil {
		return Counters{}, j.withRemedy(err)
	}
	defer files.Close()
	if j.Notice != nil {
		j.Notice = withoutRepeats(j.Notice)
	}

	first := &attempt{Job: j}
	counters, err := first.run(ctx, files)
	if !errors.Is(err, engines.ErrMemory) || j.Merge || first.engine.Name() == (external.Engine{}).Name() {
		return counters, j.withRemedy(err)
	}
	if j.Engine != nil || first.audit.Records.Load() > 0 {
		return counters, j.Errorf("engine %s: %w within %s; --engine external sorts input of any size",
			first.engine.Name(), err, humanize.IBytes(uint64(first.input.budget.total)))
	}
	j.Engine = external.Engine{} // the estimate was wrong
	counters, err = (&attempt{Job: j}).run(ctx, files)
	return counters, j.withRemedy(err)
}

// withRemedy adds the option that would help to an error of package storage.
func (j Job) withRemedy(err error) error {
	switch {
	case errors.Is(err, storage.ErrIsFolder):
		return j.Errorf("%w; name a file, or use --output-dir", err)
	case errors.Is(err, storage.ErrExists):
		return j.Errorf("%w; --overwrite replaces an earlier result", err)
	case errors.Is(err, storage.ErrWindow):
		return j.Errorf("%w; raise --memory, or decompress it first", err)
	}
	return err
}

// withoutRepeats keeps a second attempt from saying again what the first said.
func withoutRepeats(notice func(string)) func(string) {
	var mu sync.Mutex
	said := map[string]bool{}
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if !said[message] {
			said[message] = true
			notice(message)
		}
	}
}

// An attempt is one run of a job with one engine.
type attempt struct {
	Job
	input  *Input
	size   engines.Size // zero if unknown
	engine engines.Engine
	target target

	noHeader bool // it writes a later part of a cluster's output

	spills   engines.Counters
	combined reduce.Counts
	audit    audit.Sink
	total    func() int64 // the records that will reach the writer
	writer   *output.Writer
}

func (a *attempt) run(ctx context.Context, files *storage.Listing) (Counters, error) {
	a.input = a.newInput(ctx, files)
	defer a.input.Close()
	if a.input.textSize() > smallInput && !a.Merge {
		a.size, _ = a.input.Size() // whatever stops the sample will stop the run, in its turn
	}
	a.engine, a.total = a.choose(a.input, a.size), a.input.records.Load
	if a.Progress != nil {
		defer a.reportProgress()()
	}
	defer a.abortTarget()
	err := a.write(ctx)
	return a.counters(), err
}

// write runs the pipeline from the input to the output, and commits that.
func (a *attempt) write(ctx context.Context) error {
	// The outputs are made before any work is done, to fail early if they must.
	if err := cmp.Or(a.checkBuffer(), a.confirmSpace(a.checkTempSpace)); err != nil {
		return err
	}
	if err := a.confirmSpace(func(size engines.Size) error { return a.createTarget(ctx, size) }); err != nil {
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

	err := a.input.source.Start()
	if err == nil {
		a.writer, err = output.NewWriter(a.outputConfig())
	}
	if err != nil {
		return err
	}
	defer a.writer.Close()
	if err := a.pipeline()(ctx, a.writer); err != nil && !errors.Is(err, output.ErrLimit) {
		return err
	}
	if err := a.writer.Complete(ctx); err != nil {
		return err
	}
	// The output may replace the input, so the rows set aside must be safe first.
	if err := commitBadRows(); err != nil {
		return err
	}
	return a.target.Commit()
}
