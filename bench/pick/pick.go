// Package pick recommends an engine for a job, from short trials of that job
// on this machine.
//
// Memory and temp space come from [job.Job.Estimate], the model by which a job
// chooses its own engine. Time comes from running each engine on a smaller and
// a larger part of the input, and extending the line through the two.
package pick

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"time"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/machine"
	"github.com/onesort/onesort/job"
)

// DefaultBudget leaves room to answer within five seconds.
const DefaultBudget = 3500 * time.Millisecond

// MaxRows is the largest input to predict for.
const MaxRows = 1e15

// Options are the terms of one recommendation. Each may be left zero.
type Options struct {
	Rows   int64         // predict for so many rows like the input's
	Budget time.Duration // for the trials

	// Flags are those of "onesort sort" that describe the job, for the
	// advice's command.
	Flags []string

	// Idle is a command that starts and does nothing. Its time is added to
	// each prediction, which is otherwise that of a call to [job.Job.Run].
	Idle *exec.Cmd
}

// Advice is a recommendation, and the figures behind it.
type Advice struct {
	Engine  string `json:"engine"` // empty if none fits
	Command string `json:"command"`
	Reason  string `json:"reason"`

	// TooClose names the other engines whose time the trials could not tell
	// from the recommended one's.
	TooClose []string `json:"too_close,omitempty"`

	Rows       int64       `json:"rows"`
	MemoryCap  int64       `json:"memory_bytes"`
	Candidates []Candidate `json:"candidates"`
	Notes      []string    `json:"notes,omitempty"`
}

// A Candidate is what one engine is predicted to take.
type Candidate struct {
	Engine    string  `json:"engine"`
	Fits      bool    `json:"fits"`
	Obstacle  string  `json:"obstacle,omitempty"` // why it does not fit
	Seconds   float64 `json:"seconds,omitzero"`   // only if it fits
	PeakBytes int64   `json:"peak_bytes"`
	TempBytes int64   `json:"temp_bytes"`

	engine engines.Engine
	secure bool // it would also fit an input much larger than estimated
}

const (
	sampleError = 1.05 // an engine must fit an input this much larger than estimated
	headroom    = 1.5  // and is secure if it fits one this much larger

	// reliableRows is the least sample from which to predict for many more rows.
	reliableRows = 500_000
)

// Advise recommends an engine for j, whose inputs must be files. It reads only
// a part of them, and does not touch j's outputs.
func Advise(ctx context.Context, j job.Job, opts Options) (*Advice, error) {
	deadline := time.Now().Add(cmp.Or(opts.Budget, DefaultBudget))
	if err := j.Validate(); err != nil {
		return nil, err
	}
	if opts.Rows < 0 || opts.Rows > MaxRows {
		return nil, errors.New("pick: Options.Rows must be from 0 to 10^15")
	}
	have, err := sampleSize(ctx, j)
	if err != nil {
		return nil, err
	}
	size := have
	if opts.Rows > 0 {
		if have.Records == 0 {
			return nil, errors.New("the input has no rows to predict from")
		}
		size = scaled(have, float64(opts.Rows)/float64(have.Records))
		size.Records = opts.Rows
	}

	advice := &Advice{Rows: size.Records, MemoryCap: cmp.Or(j.Memory, machine.DefaultMemory())}
	for _, engine := range job.Engines() {
		advice.Candidates = append(advice.Candidates, assess(j, engine, size, advice.MemoryCap))
	}
	if have.Records < min(reliableRows, size.Records/2) {
		advice.Notes = append(advice.Notes, "the input is too small a sample for --rows: times are rough; a million rows would do")
	}
	if fitting := advice.fitting(); len(fitting) > 0 {
		if err := predictTimes(ctx, j, fitting, have.Records, size.Records, opts.Idle, deadline); err != nil {
			return nil, err
		}
	}
	advice.decide(j.Inputs, opts.Flags)
	return advice, nil
}

func assess(j job.Job, engine engines.Engine, size engines.Size, memoryCap int64) Candidate {
	fitsWith := func(factor float64) bool { return j.Estimate(engine, scaled(size, factor)).Memory <= memoryCap }
	estimate := j.Estimate(engine, size)
	c := Candidate{
		Engine: engine.Name(), PeakBytes: estimate.Memory, TempBytes: estimate.Temp,
		engine: engine, secure: fitsWith(headroom),
	}
	// A combiner or a compressor may leave very little of the estimate to be spilled.
	spillsAll := j.Reduce == nil && !j.Spill.Compress
	switch err := j.Storage.CheckSpace(j.Spill.Dir, estimate.Temp); {
	case estimate.Memory > memoryCap:
		c.Obstacle = "needs more memory"
	case !fitsWith(sampleError):
		c.Obstacle = "too near the memory cap"
	case err != nil && spillsAll:
		c.Obstacle = "the temp disk is too small: " + err.Error()
	default:
		c.Fits = true
	}
	return c
}

func (a *Advice) fitting() []*Candidate {
	var fitting []*Candidate
	for i := range a.Candidates {
		if a.Candidates[i].Fits {
			fitting = append(fitting, &a.Candidates[i])
		}
	}
	return fitting
}
