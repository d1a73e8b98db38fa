// Package check says whether an output is a job's result, without sorting.
//
// One parallel pass over the inputs and one over the output settle the order,
// and, by sums of fingerprints, whether the rows are the same. What that leaves
// open (the order of equal keys, reduced values, a limit, and the place of a
// difference) is settled key by key in a table, over as many further passes as
// the job's memory calls for.
//
// Fingerprints have 64 bits. They catch accidents, not forgeries.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/input"
	"github.com/onesort/onesort/internal/machine"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

// Options loosen what is demanded of an output.
type Options struct {
	AnyTies bool // rows with equal keys may come in any order
}

// Output judges whether output, a file or a folder of parts, is the result of
// j. It reads j's inputs, keeps to its Memory and Workers, and ignores where j
// itself would write. If j.Partitions is 0, any number of parts will do.
//
// An error means that there is no verdict: a file is unreadable, say, or the
// inputs have a bad row.
func Output(ctx context.Context, j job.Job, output string, opts Options) (Verdict, error) {
	c, err := newChecker(ctx, j, output, opts)
	if err != nil {
		return Verdict{}, err
	}
	defer c.streams.close()

	verdict := Verdict{OK: true}
	err = c.run(ctx)
	if f, ok := errors.AsType[*fault](err); ok {
		verdict, err = c.verdictOf(f), nil
	}
	if err != nil {
		return Verdict{}, err
	}
	verdict.Version, verdict.InputRows, verdict.Passes = verdictVersion, c.in.rows, c.passes
	if c.outputSurveyed {
		verdict.OutputRows = c.out.rows
	}
	return verdict, nil
}

// A checker holds the terms of one check, and what its passes have found.
type checker struct {
	job job.Job
	Options
	order   engines.Order
	output  string
	streams *streams

	memory     int64
	workers    int
	longestRow int

	parts  []storage.Input
	form   *rows.Form // of the output
	header []byte     // that the output must start with, if not nil

	hasRun         bool // any pass at all
	passes         int  // over the inputs
	in             tally
	out            outputSurvey
	outputSurveyed bool
	partStarts     []int64 // rows before each part that has been opened
}

func newChecker(ctx context.Context, j job.Job, output string, opts Options) (*checker, error) {
	switch {
	case j.Reduce != nil && j.Reduce != job.Count && j.Reduce != job.Sum && j.Reduce != job.Unique:
		return nil, errors.New("only the built-in reducers can be checked")
	case j.Map != nil && j.KeepLine:
		return nil, errors.New("whole lines do not show the keys that a map function gave them")
	}
	const memoryPerWorker, longestRow = 16 << 20, 16 << 20
	c := &checker{job: j, Options: opts, output: output, order: engines.Order{KeyType: j.KeyType, Reverse: j.Reverse}}
	if c.memory = j.Memory; c.memory == 0 {
		c.memory = machine.DefaultMemory()
	}
	c.workers = max(1, min(cmp.Or(j.Workers, runtime.GOMAXPROCS(0)), int(c.memory/memoryPerWorker)))
	c.longestRow = int(min(c.memory/8, longestRow))

	var err error
	c.streams, err = findStreams(ctx, j, output)
	return c, err
}

// run returns the first fault it finds as an error.
func (c *checker) run(ctx context.Context) error {
	if err := c.surveyInput(ctx); err != nil {
		return err
	}
	if err := c.findOutputForm(ctx); err != nil {
		return err
	}
	if err := c.surveyOutput(ctx); err != nil {
		return err
	}

	if limit := c.job.Limit; limit != nil && c.out.rows > *limit {
		return faultf(ExtraRows, *limit, "the output has %d rows, and the limit is %d", c.out.rows, *limit)
	}
	sameRows := c.job.Reduce == nil && c.in == c.out.tally
	rightCounts := c.job.Reduce == job.Count && c.in == c.out.counted
	if sameRows && (c.AnyTies || c.out.keys == c.out.rows) || rightCounts || c.limited() && c.out.rows == 0 {
		return nil
	}
	return c.compareKeys(ctx, sameRows)
}

// limited says whether the limit may have kept rows out of the output.
func (c *checker) limited() bool { return c.job.Limit != nil && *c.job.Limit == c.out.rows }

func (c *checker) findOutputForm(ctx context.Context) error {
	opts := c.job.RowOptions()
	if c.job.Reduce == job.Count || c.job.Reduce == job.Sum {
		opts.Values = rows.ValueInt
	}
	var model *rows.Form
	if c.job.KeepLine {
		j := c.streams.rewound(c.job)
		files, err := j.Storage.List(ctx, j.Inputs, j.Stdin)
		if err != nil {
			return err
		}
		forms, err := input.Forms(ctx, files, input.Config{Rows: opts, LongestRow: c.longestRow})
		if err != nil {
			return err
		}
		for _, form := range forms {
			if model == nil || model.Empty() || model.Header == nil && form.Header != nil {
				model, c.header = form, form.Header
			}
		}
	}
	c.form = rows.PrintedForm(model, opts, cmp.Or(c.job.OutputSeparator, "\t"))
	return nil
}

// listParts lists the output afresh, so that a stream is read from its start.
func (c *checker) listParts(ctx context.Context) (err error) {
	j := c.streams.rewound(c.job)
	if c.parts, err = j.Storage.List(ctx, []string{c.output}, j.Stdin); err != nil {
		return fmt.Errorf("output: %w", err)
	}
	for i := range c.parts {
		c.parts[i].Memory = storage.ReaderMemory + c.memory/8
		c.parts[i].Verbatim = true
	}
	return nil
}
