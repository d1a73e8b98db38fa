// Package pick recommends an engine for a job, from short trials of that job
// on this machine.
//
// Each candidate does the job on the first rows of the input, and on a quarter
// as many. The line through those two points predicts what all rows will cost.
// Whether an engine fits in memory comes from [job.Job.Estimate], the model by
// which a job chooses its own engine.
package pick

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/machine"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

// MaxRows is the largest input to predict for.
const MaxRows = 1e15

// A Goal is the cost that a recommendation keeps lowest.
type Goal string

// The goals.
const (
	Time   Goal = "time"
	CPU    Goal = "cpu"
	Memory Goal = "memory" // a job with no Memory of its own is given the least, 32 MiB
)

// Options are the terms of one recommendation. Each may be left zero.
type Options struct {
	Rows   int64         // predict for so many rows like the input's
	Goal   Goal          // Time by default
	Budget time.Duration // for the trials; by default about a second for each candidate

	// Deadline asks for the least memory, and then the fewest workers, with
	// which the job takes no longer. The job's own are the most to consider.
	Deadline time.Duration

	// The candidates. Engines are by default the built-in ones.
	Engines  []engines.Engine
	Programs []peers.Program

	// Binary is an onesort command that knows the engines. Each trial is then a
	// fresh process of it, whose start-up and peak memory are measured too.
	// Otherwise trials call [job.Job.Run], as a job with Go functions must.
	Binary string
}

// Advice is a recommendation, and the figures behind it.
type Advice struct {
	Engine  string `json:"engine"` // empty if none will do
	Command string `json:"command"`
	Reason  string `json:"reason"`

	// TooClose names the other candidates that the trials could not tell from
	// the recommended one.
	TooClose []string `json:"too_close,omitempty"`

	// Best has the choice for each goal, within the same memory and workers.
	Best map[Goal]string `json:"best,omitempty"`

	// Successor is the choice once the input outgrows the recommended engine.
	Successor string `json:"successor,omitempty"`

	Rows       int64       `json:"rows"`
	MemoryCap  int64       `json:"memory_bytes"`
	Workers    int         `json:"workers"`
	Candidates []Candidate `json:"candidates"`
	Notes      []string    `json:"notes,omitempty"`
}

// A Candidate is what one engine or outside program is predicted to take.
type Candidate struct {
	Engine   string `json:"engine"`
	Fits     bool   `json:"fits"`
	Obstacle string `json:"obstacle,omitempty"` // why it does not fit

	Seconds    float64 `json:"seconds,omitzero"` // these two only if it fits
	CPUSeconds float64 `json:"cpu_seconds,omitzero"`
	PeakBytes  int64   `json:"peak_bytes"`
	TempBytes  int64   `json:"temp_bytes"`

	// MostRows is the largest input that fits in memory, or 0 if any does.
	MostRows int64 `json:"most_rows,omitzero"`

	engine  engines.Engine // one of these two is nil
	program *peers.Program
	auto    bool // "--engine auto" chooses it for as long as it fits
}

// Advise recommends an engine for j, whose inputs must be files. It reads only
// as much of them as it has time for, and does not touch j's outputs.
func Advise(ctx context.Context, j job.Job, opts Options) (advice *Advice, err error) {
	if err := cmp.Or(opts.validate(j), j.Validate()); err != nil {
		return nil, err
	}
	if opts.Engines == nil {
		opts.Engines = job.Engines()
	}
	opts.Goal = cmp.Or(opts.Goal, Time)
	opts.Budget = cmp.Or(opts.Budget, time.Duration(len(opts.Engines)+len(opts.Programs))*1100*time.Millisecond)
	if opts.Goal == Memory && opts.Deadline == 0 {
		j.Memory = cmp.Or(j.Memory, leastMemory)
	}

	input, err := newSamples(ctx, j, opts.Rows)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, input.close()) }()
	a := advisor{opts, input}
	if opts.Deadline > 0 {
		return a.meetDeadline(ctx, j)
	}
	return a.advise(ctx, j)
}

func (o Options) validate(j job.Job) error {
	switch {
	case o.Rows < 0 || o.Rows > MaxRows:
		return errors.New("pick: Options.Rows must be from 0 to 10^15")
	case o.Budget < 0 || o.Deadline < 0:
		return errors.New("pick: Options.Budget and Options.Deadline cannot be negative")
	case !slices.Contains([]Goal{"", Time, CPU, Memory}, o.Goal):
		return errors.New("pick: Options.Goal must be Time, CPU or Memory")
	case o.Binary != "" && hasGoFunctions(j):
		return errors.New("pick: Options.Binary cannot run Job.Map or your own Job.Reduce")
	case j.Merge:
		return j.Errorf("--merge uses no engine, so there is none to pick")
	}
	return nil
}

func hasGoFunctions(j job.Job) bool {
	return j.Map != nil || !slices.Contains([]*job.Reducer{nil, job.Count, job.Sum, job.Unique}, j.Reduce)
}

// An advisor weighs the candidates on one input, under any limits.
type advisor struct {
	Options
	input *samples
}

// advise weighs them within j's memory and workers.
func (a advisor) advise(ctx context.Context, j job.Job) (*Advice, error) {
	advice := &Advice{Rows: a.input.want, MemoryCap: cmp.Or(j.Memory, machine.DefaultMemory()), Workers: j.UsableWorkers()}
	for _, engine := range a.Engines {
		advice.Candidates = append(advice.Candidates, Candidate{Engine: engine.Name(), engine: engine})
	}
	for _, program := range a.Programs {
		advice.Candidates = append(advice.Candidates, Candidate{Engine: program.Name, program: &program})
	}
	var all []*series
	for i := range advice.Candidates {
		s := &series{advisor: a, Candidate: &advice.Candidates[i], job: j, memoryCap: advice.MemoryCap}
		s.screen()
		all = append(all, s)
	}
	if err := runTrials(ctx, all, a.Budget); err != nil {
		return nil, err
	}
	for _, s := range all {
		s.conclude()
	}

	const reliableRows = 500_000
	if a.input.size.Records < min(reliableRows, a.input.want/2) {
		advice.Notes = append(advice.Notes, "the input is too small a sample for so many rows: times are rough; a million rows would do")
	}
	return advice, advice.decide(j, a.Options)
}
