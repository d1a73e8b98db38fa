// Package check says whether an output is a job's result. It reads the inputs
// as the job does, and shares no code with the engines or the reducers.
//
// There is one general method: sort the inputs with a plain merge sort
// (sorter.go), work out the rows that the job must write (expect.go), and
// compare the output with them (compare.go).
//
// An output of keys and values is first put to a quicker test, which reads the
// keys back and compares sums of fingerprints (pairs.go). Whatever that test
// leaves open goes to the general method.
//
// Fingerprints have 64 bits. They catch accidents, not forgeries.
package check

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/layout"
	"github.com/onesort/onesort/internal/machine"
	"github.com/onesort/onesort/job"
)

// Options loosen what is demanded of an output.
type Options struct {
	AnyTies bool // rows with equal keys may come in any order
}

// Output judges whether output, a file or a folder of parts, is the result of
// j. It reads j's inputs, keeps to its Memory and Workers, and ignores where j
// itself would write: the name of output settles the default format. If j.Partitions is 0, any number of parts will do.
//
// An error means that there is no verdict: a file is unreadable, say, or the
// inputs have a bad row.
func Output(ctx context.Context, j job.Job, output string, opts Options) (Verdict, error) {
	if j.Reduce != nil && j.Reduce != job.Count && j.Reduce != job.Sum && j.Reduce != job.Unique {
		return Verdict{}, errors.New("only the built-in reducers can be checked")
	}
	pipes, err := findPipes(ctx, j, output)
	if err != nil {
		return Verdict{}, err
	}
	defer pipes.close()

	const memoryPerWorker = 16 << 20
	c := checker{job: j, Options: opts, output: output, pipes: pipes, memory: cmp.Or(j.Memory, machine.DefaultMemory())}
	c.workers = max(1, min(cmp.Or(j.Workers, runtime.GOMAXPROCS(0)), int(c.memory/memoryPerWorker)))
	c.job.SplitSize = cmp.Or(j.SplitSize, blockSize)

	if c.job.Output, err = outputFile(ctx, j, output); err != nil {
		return Verdict{}, err
	}

	err = c.run(ctx)
	verdict := Verdict{Version: verdictVersion, OK: err == nil, InputRows: c.inputRows, OutputRows: c.outputRows, Passes: c.passes}
	if f, ok := errors.AsType[*fault](err); ok {
		verdict.Property, verdict.File, verdict.Line, verdict.Detail = f.property, f.file, f.line, f.detail
	} else if err != nil {
		return Verdict{}, err
	}
	return verdict, nil
}

// blockSize lets a block of text and its records stay in cache.
const blockSize = 256 << 10

// A checker holds the terms of one check, and what it has counted.
type checker struct {
	job job.Job
	Options
	output  string
	pipes   *pipes
	memory  int64
	workers int

	passes                int // over the inputs
	inputRows, outputRows int64
}

// run returns the first fault that it finds as an error.
func (c *checker) run(ctx context.Context) error {
	in, err := c.openInput(ctx)
	if err != nil {
		return err
	}
	if c.canReadKeysBack(in) {
		if proven, err := c.provePairs(ctx, in); proven || err != nil {
			return err
		}
		if in, err = c.openInput(ctx); err != nil {
			return err
		}
	}
	return c.sortAndCompare(ctx, in)
}

// openInput starts a pass over the inputs, which readInput completes.
func (c *checker) openInput(ctx context.Context) (*input, error) {
	j := c.pipes.rewound(c.job)
	if c.passes++; c.passes > 1 {
		j.Notice = nil
		c.freeMemory()
	}
	source, err := j.Open(ctx)
	if err != nil {
		return nil, err
	}
	return &input{source, layout.Of(source)}, nil
}

// readInput gives every split to a function from newWorker, on several
// goroutines, and closes the input.
func (c *checker) readInput(ctx context.Context, in *input, newWorker func(context.Context) func(int, *engines.Batch) error) error {
	defer in.close()
	return c.inParallel(ctx, func(ctx context.Context) error { return in.source.Each(ctx, newWorker(ctx)) })
}

func (c *checker) inParallel(ctx context.Context, work func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for range c.workers {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}

// freeMemory returns one step's buffers to the system before the next step
// makes its own. Under a low cap, the garbage collector would do it too late.
func (c *checker) freeMemory() {
	const lowCap = 256 << 20
	if c.memory < lowCap {
		debug.FreeOSMemory()
	}
}

// adds reports whether the job's results are counts or sums.
func (c *checker) adds() bool { return c.job.Reduce == job.Count || c.job.Reduce == job.Sum }

func (c *checker) hashed() bool { return c.job.Partitioner == job.Hash }
