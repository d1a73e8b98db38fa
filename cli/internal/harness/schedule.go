package harness

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/suite"
)

// fewestOwnSamples is what onesort's engines get, however small the budget.
const fewestOwnSamples = 3

// A trial is one case while it is being measured.
type trial struct {
	suite.Case
	program *Program
	fixture *Fixture
	result  *results.Case
	rounds  []int // in which it is sampled; round 0 is the warm-up
}

// interleave has the trials take turns, in a new random order each round, so
// that a slow spell of the machine falls on all alike.
func (r *runner) interleave(ctx context.Context, trials []*trial) error {
	for round := range r.Count + 1 {
		for _, i := range r.random.Perm(len(trials)) {
			t := trials[i]
			if t.result.Failure == "" && (round == 0 || slices.Contains(t.rounds, round)) {
				if err := r.take(ctx, t, round); err != nil {
					return err
				}
			}
			r.steps++
		}
	}
	return nil
}

func (r *runner) take(ctx context.Context, t *trial, round int) error {
	r.report(t.program.Name + " on " + t.Workload.Title())
	sample, err := t.fixture.Sample(ctx, t.program)
	if fault, ok := errors.AsType[*Fault](err); ok {
		t.result.Fail(fault.Failure, fault.Detail)
		return nil
	}
	if err != nil {
		return err
	}
	if round == 0 {
		for _, i := range r.random.Perm(r.Count)[:t.quota(sample.Wall, r.Count)] {
			t.rounds = append(t.rounds, i+1)
		}
	}
	if round > 0 || len(t.rounds) == 0 {
		t.record(sample)
	}
	return nil
}

// quota returns how many samples follow a warm-up that took so long. It is 0
// for a peer with no time for two, whose warm-up then has to be its sample.
func (t *trial) quota(warmUp time.Duration, count int) int {
	if t.Budget == 0 {
		return count
	}
	fit := int(math.Round(float64(t.Budget) / float64(max(warmUp, 1))))
	if t.program.Role == results.Own {
		fit = max(fit, fewestOwnSamples)
	}
	if fit < 2 {
		return 0
	}
	return min(fit, count)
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
