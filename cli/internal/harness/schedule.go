package harness

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/suite"
)

const (
	// fewestSamples is the least that gives a median its 95% interval. Whatever
	// the budget, onesort's engines get so many, and so does a peer that they
	// are compared with: the fastest, and any that is nearly as fast.
	fewestSamples = 6
	nearlyAsFast  = 1.15
)

// A trial is one case while it is being measured.
type trial struct {
	suite.Case
	program *Program
	fixture *Fixture
	result  *results.Case
	warmUp  Sample
	rounds  []int // in which it is sampled
}

// interleave has the trials take turns, in a new random order each round, so
// that a slow spell of the machine falls on all alike. Round 0 is the warm-up.
func (r *runner) interleave(ctx context.Context, trials []*trial) error {
	for round := range r.Count + 1 {
		for _, i := range r.random.Perm(len(trials)) {
			t := trials[i]
			if t.result.Failure == "" && (round == 0 || slices.Contains(t.rounds, round-1)) {
				if err := r.take(ctx, t, round); err != nil {
					return err
				}
			}
			r.steps++
		}
		if round == 0 {
			r.schedule(trials)
		}
	}
	return nil
}

func (r *runner) take(ctx context.Context, t *trial, round int) error {
	r.report(t.program.Name + " on " + t.Workload.Title())
	sample, err := t.fixture.Sample(ctx, t.program)
	switch fault, isFault := errors.AsType[*Fault](err); {
	case isFault:
		t.result.Fail(fault.Failure, fault.Detail)
	case err != nil:
		return err
	case round == 0:
		t.warmUp = sample
	default:
		t.record(sample)
	}
	return nil
}

// schedule spreads each trial's samples over the rounds.
func (r *runner) schedule(trials []*trial) {
	for _, t := range trials {
		if t.rounds = r.random.Perm(r.Count)[:min(t.quota(trials), r.Count)]; len(t.rounds) == 0 && t.result.Failure == "" {
			t.record(t.warmUp)
		}
	}
}

// quota returns the most samples to follow the warm-up. It is 0 for a slow peer
// with no time for two, whose warm-up then has to be its sample.
func (t *trial) quota(all []*trial) int {
	if t.Samples > 0 && t.program.outside != nil {
		return t.Samples
	}
	if t.Budget == 0 {
		return MaxCount
	}
	fit := int(min(math.Round(float64(t.Budget)/float64(max(t.warmUp.Wall, 1))), MaxCount))
	outrun := t.program.Role == results.Peer && slices.ContainsFunc(all, func(other *trial) bool {
		return other.fixture == t.fixture && other.program.Role == results.Peer && other.result.Failure == "" &&
			nearlyAsFast*other.warmUp.Wall.Seconds() < t.warmUp.Wall.Seconds()
	})
	switch {
	case !outrun:
		return max(fit, fewestSamples)
	case fit < 2:
		return 0
	}
	return fit
}

func (t *trial) record(s Sample) {
	seconds := s.Wall.Seconds()
	t.result.Add(results.Time, seconds)
	t.result.Add(results.RowRate, math.Round(float64(t.fixture.Rows)/seconds))
	t.result.Add(results.ByteRate, math.Round(float64(t.fixture.Input.Bytes)/seconds))
	t.result.Add(results.CPU, float64(s.CPU.Microseconds())/1e6)
	if s.PeakRSS > 0 {
		t.result.Add(results.PeakRSS, float64(s.PeakRSS))
	}
	if s.Spilled >= 0 {
		t.result.Add(results.Spilled, float64(s.Spilled))
	}
}
