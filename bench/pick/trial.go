package pick

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/tempfile"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

// mostRepeats bounds how often a small input is read over to make up a trial.
const mostRepeats = 256

// A rig runs the user's own job, synced output included, on the first rows of
// the input. So a trial pays for the same decoding, parsing and writing.
type rig struct {
	job  job.Job
	dir  string // private, for the outputs
	have int64  // rows in the input
	want int64  // rows to predict for
}

// A point is one trial's outcome.
type point struct {
	rows    int64
	seconds float64
}

func newRig(j job.Job, have, want int64) (*rig, error) {
	dir, err := os.MkdirTemp(cmp.Or(j.Spill.Dir, tempfile.DefaultDir()), "onesort-pick-")
	if err != nil {
		return nil, err
	}
	j = tolerant(j)
	j.Notice, j.Progress, j.Overwrite = nil, nil, false
	if j.Storage.Local == nil {
		j.Storage.Local = unmeasuredDisk{}
	}
	return &rig{j, dir, have, want}, nil
}

func (r *rig) close() error { return os.RemoveAll(r.dir) }

// mostRows returns the size of the largest trial that there is data and need for.
func (r *rig) mostRows() int64 { return min(r.want, r.have*mostRepeats) }

// run times a trial of about so many rows.
func (r *rig) run(ctx context.Context, engine engines.Engine, rows int64) (point, error) {
	dir, err := os.MkdirTemp(r.dir, "")
	if err != nil {
		return point{}, err
	}
	defer os.RemoveAll(dir)

	j := r.job
	if j.OutputDir != "" {
		j.OutputDir = filepath.Join(dir, "parts")
	} else {
		j.Output = filepath.Join(dir, "sorted"+filepath.Ext(j.Output)) // which may compress it
	}
	if j.BadRows != "" {
		j.BadRows = filepath.Join(dir, "bad")
	}
	if rows > r.have {
		j.Inputs = slices.Repeat(j.Inputs, int(rows/r.have+1))
	}
	cut := &miniature{Engine: engine, rows: rows, scale: float64(rows) / float64(max(r.want, 1))}
	j.Engine = cut

	// A fresh process has to fault in all its memory, and give it back at the end.
	debug.FreeOSMemory()
	start := time.Now()
	_, err = j.Run(ctx)
	debug.FreeOSMemory()
	return point{cut.read.Load(), time.Since(start).Seconds()}, err
}

// unmeasuredDisk keeps a trial from being refused for the space that the whole
// job would need.
type unmeasuredDisk struct{ storage.OS }

func (unmeasuredDisk) FreeSpace(string) (int64, error) { return 0, errors.ErrUnsupported }

// A miniature is an engine that does a scale model of one sort: it takes only
// the first rows, and spills as often as it would for all of them.
type miniature struct {
	engines.Engine
	rows  int64
	scale float64
	read  atomic.Int64
}

func (m *miniature) Sort(ctx context.Context, src engines.Source, dst engines.Sink, opts engines.Options) error {
	const (
		usualSpillAt = 0.8
		leastSpill   = 8 << 20 // smaller spills cost more than their share
	)
	buffer := float64(cmp.Or(opts.Spill.Buffer, opts.Memory))
	opts.Spill.SpillAt = cmp.Or(opts.Spill.SpillAt, usualSpillAt) * min(1, max(m.scale, leastSpill/buffer))
	return m.Engine.Sort(ctx, firstRows{src, m}, dst, opts)
}

// firstRows is a source that ends early. Each split that is taken is also
// delivered, so their numbers have no gaps.
type firstRows struct {
	engines.Source
	*miniature
}

var errEnough = errors.New("the trial has its rows")

func (s firstRows) Each(ctx context.Context, f func(int, *engines.Batch) error) error {
	err := s.Source.Each(ctx, func(split int, b *engines.Batch) error {
		s.read.Add(int64(b.Len()))
		if err := f(split, b); err != nil || s.read.Load() < s.rows {
			return err
		}
		return errEnough
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}
