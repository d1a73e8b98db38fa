package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

// memoryFS is where Linux mounts a file system that lives in memory.
const memoryFS = "/dev/shm"

// A Fixture is a workload whose input is ready. It takes one sample at a time.
type Fixture struct {
	Workload suite.Workload
	Input    dataset.Content
	Rows     int64
	Timeout  time.Duration // for one sample; 0 for none

	cache  dataset.Cache
	path   string
	listed bool // path is a glob or a URL, which only onesort can read
	proofs map[proof]bool
}

// A Sample is the cost of one run whose output was right.
type Sample struct {
	process.Usage
	Spilled int64 // bytes; -1 if the program does not say
}

// A Fault is the error of a program that gave no sample.
type Fault struct {
	Failure results.Failure
	Detail  string
}

func (f *Fault) Error() string { return string(f.Failure) + ": " + f.Detail }

// Prepare gets w's input from the cache, on whose disk the outputs go too.
func Prepare(ctx context.Context, cache dataset.Cache, w suite.Workload) (*Fixture, error) {
	var err error
	if cache.Dir, err = filepath.Abs(cache.Dir); err != nil { // a program may change folder
		return nil, err
	}
	f := &Fixture{Workload: w, Rows: w.Data.Rows, cache: cache, proofs: map[proof]bool{}}
	if w.Input == "" {
		f.path, f.Input, err = cache.Get(ctx, w.Data)
	} else {
		err = f.useInput(ctx)
	}
	return f, err
}

func (f *Fixture) useInput(ctx context.Context) (err error) {
	f.path = f.Workload.Input
	if info, err := os.Stat(f.path); err != nil {
		f.listed = true
	} else if !info.IsDir() && !info.Mode().IsRegular() {
		return fmt.Errorf("%s cannot be read again and again: name a file or a folder", f.path)
	} else if f.path, err = filepath.Abs(f.path); err != nil {
		return err
	}
	if f.Input, err = f.readInput(ctx); err != nil {
		return err
	}
	input, err := f.Workload.Job(f.path, "").Open(ctx)
	if err != nil {
		return err
	}
	defer input.Close()
	return input.Each(ctx, func(_ int, b *engines.Batch) error {
		f.Rows += int64(b.Len())
		return nil
	})
}

// readInput reads all of the input, which leaves the caches alike for every program.
func (f *Fixture) readInput(ctx context.Context) (dataset.Content, error) {
	if !f.listed {
		return dataset.Read(ctx, f.path)
	}
	files, err := f.Workload.Options.Storage.Find(ctx, []string{f.path}, storage.ListOptions{Stdin: strings.NewReader("")})
	if err != nil {
		return dataset.Content{}, err
	}
	defer files.Close()
	if files.Stored < 0 {
		return dataset.Content{}, fmt.Errorf("%s cannot be read again and again: name a file or a folder", f.path)
	}
	var digest dataset.Digest
	for i := range files.Len() {
		text, err := files.At(i).Open(ctx)
		if err != nil {
			return dataset.Content{}, err
		}
		if err := errors.Join(digest.Add(ctx, filepath.Base(files.At(i).Name), text), text.Close()); err != nil {
			return dataset.Content{}, err
		}
	}
	return dataset.Content{Bytes: files.Stored, Fingerprint: digest.Content().Fingerprint}, nil
}

// Sample runs p once, as a fresh process, and verifies its output. If p is to
// blame for the error, that is a [*Fault].
func (f *Fixture) Sample(ctx context.Context, p *Program) (Sample, error) {
	scratch, err := f.cache.Scratch()
	if err != nil {
		return Sample{}, err
	}
	defer f.discard(scratch)
	outputs := scratch
	if f.Workload.OutputTo == "memory" {
		if outputs, err = os.MkdirTemp(memoryFS, "onesort-bench-"); err != nil {
			return Sample{}, fmt.Errorf("no memory file system: %w", err)
		}
		defer os.RemoveAll(outputs)
	}
	j := f.Workload.Job(f.path, filepath.Join(outputs, "sorted"))
	if p.outside != nil {
		j.Workers = cmp.Or(j.Workers, f.Workload.CPUs)
	}
	j.Spill.Dir = cmp.Or(j.Spill.Dir, scratch)
	if p.before != nil {
		if _, err := f.run(ctx, p.before, j); err != nil {
			return Sample{}, err
		}
	}

	if now, err := f.readInput(ctx); err != nil {
		return Sample{}, err
	} else if now != f.Input {
		return Sample{}, fmt.Errorf("%s changed while it was being measured", f.path)
	}
	sample, err := f.run(ctx, p, j)
	if err != nil {
		return Sample{}, err
	}
	return sample, f.verify(ctx, p, j)
}

// discard removes a sample's files, and waits for the disk to hear of it, so
// that the next sample's sync does not pay for that.
func (f *Fixture) discard(scratch string) {
	_ = os.RemoveAll(scratch) // Cache.Clear takes what is left
	if dir, err := os.Open(f.cache.Dir); err == nil {
		_ = dir.Sync() // not every system can
		dir.Close()
	}
}

// run is the timed part: the process, and then syncing its output.
func (f *Fixture) run(ctx context.Context, p *Program, j job.Job) (Sample, error) {
	if f.listed && (p.outside != nil || p.writes != sortedRows || f.Workload.PipeIn()) {
		return Sample{}, &Fault{results.Unsupported, "it cannot be given a glob or a URL"}
	}
	piped := withPipes(j, f.Workload)
	if lacks := p.lacks(piped, f.Workload); len(lacks) > 0 {
		return Sample{}, &Fault{results.Unsupported, fmt.Sprint("it lacks the features ", lacks)}
	}
	cmd, err := p.command(piped)
	if err != nil {
		return Sample{}, err
	}
	disconnect, err := connectPipes(cmd, j, f.Workload)
	if err != nil {
		return Sample{}, err
	}
	defer disconnect()
	var stderr process.Tail
	cmd.Stderr = &stderr

	limited := ctx
	if f.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, f.Timeout)
		defer cancel()
	}
	usage, err := process.MeasureOn(limited, cmd, f.Workload.CPUs)
	if err != nil {
		return Sample{}, f.blame(ctx, p, err, string(stderr))
	}
	if p.writes != nothing {
		start := time.Now()
		if err := dataset.Sync(output(j)); errors.Is(err, os.ErrNotExist) {
			return Sample{}, &Fault{results.Wrong, "it wrote no output"}
		} else if err != nil {
			return Sample{}, err
		}
		usage.Wall += time.Since(start)
	}
	return Sample{usage, spilledBytes(p, stderr)}, nil
}

// blame turns the error of a run into a [*Fault], if it is the program's.
func (f *Fixture) blame(ctx context.Context, p *Program, err error, stderr string) error {
	_, exited := errors.AsType[*process.Failure](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return &Fault{results.TimedOut, fmt.Sprint("no result within ", f.Timeout)}
	case errors.Is(err, errors.ErrUnsupported):
		return &Fault{results.Unsupported, "this machine cannot keep it to that many CPUs"}
	case !exited:
		return err
	case p.outside == nil && strings.Contains(stderr, engines.ErrMemory.Error()):
		return &Fault{results.Unsupported, "the input does not fit in its memory"}
	case p.outside == nil && strings.Contains(stderr, `"`+p.Name+`" for "--engine"`):
		return &Fault{results.Unsupported, "the binary has no such engine"}
	}
	detail := strings.TrimSuffix(fmt.Sprintf("%v: %s", err, strings.Join(strings.Fields(stderr[max(len(stderr)-1000, 0):]), " ")), ": ")
	return &Fault{results.Failed, f.withoutPaths(detail)}
}

// withoutPaths keeps this machine's folders out of results, which get published.
func (f *Fixture) withoutPaths(text string) string {
	ownDir := regexp.MustCompile(`(` + regexp.QuoteMeta(f.cache.Dir) + `|` + memoryFS + `)[/\\][^/\\]+[/\\]`)
	return strings.ReplaceAll(ownDir.ReplaceAllString(text, ""), f.path, filepath.Base(f.path))
}

// spilledBytes finds the counter that "onesort sort --counters" prints.
func spilledBytes(p *Program, stderr []byte) int64 {
	match := regexp.MustCompile(`(?m)^Spilled bytes=(\d+)`).FindSubmatch(stderr)
	if p.outside != nil || match == nil {
		return -1
	}
	n, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return n
}
