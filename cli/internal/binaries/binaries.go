// Package binaries samples two onesort binaries on the workloads of
// "onesort bench", for [gate.Run].
package binaries

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/harness"
	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/gate"
)

// A Sampler is a [gate.Sampler] whose samples are whole runs of "onesort sort",
// each with its output verified.
type Sampler struct {
	paths    [2]string
	cache    dataset.Cache
	order    []gate.Benchmark
	cases    map[gate.Benchmark]suite.Case
	costs    map[gate.Benchmark]time.Duration
	fixtures map[string]*harness.Fixture
}

// New returns a Sampler for those cases of a suite that the selection picks.
// Each must run an engine. The old and the new binary are at paths.
func New(paths [2]string, s suite.Suite, selection gate.Selection, cache dataset.Cache) (*Sampler, error) {
	sampler := &Sampler{
		cache: cache, costs: map[gate.Benchmark]time.Duration{},
		cases: map[gate.Benchmark]suite.Case{}, fixtures: map[string]*harness.Fixture{},
	}
	for side, path := range paths {
		// A bare name is a file here, never a command on the PATH.
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		if sampler.paths[side], err = exec.LookPath(path); err != nil {
			return nil, err
		}
	}
	for _, entry := range s.Cases {
		if b := (gate.Benchmark{Name: entry.ID().String()}); selection.Has(b) {
			sampler.order = append(sampler.order, b)
			sampler.cases[b] = entry
		}
	}
	return sampler, nil
}

// Survey implements [gate.Sampler].
func (s *Sampler) Survey(ctx context.Context) (*gate.Survey, error) {
	before, err := s.surveySide(ctx, gate.Old)
	if err != nil {
		return nil, err
	}
	after, err := s.surveySide(ctx, gate.New)
	return &gate.Survey{Results: [2]*gate.Results{before, after}, Costs: s.costs}, err
}

func (s *Sampler) surveySide(ctx context.Context, side gate.Side) (*gate.Results, error) {
	survey := new(gate.Results)
	for _, b := range s.order {
		sample, err := s.sample(ctx, side, b)
		fault, isFault := errors.AsType[*harness.Fault](err)
		switch {
		case err == nil:
			survey.Add(b, sample)
			s.costs[b] += time.Duration(sample[results.Time] * float64(time.Second))
		case !isFault:
			return nil, err
		case fault.Failure != results.Unsupported: // that is a benchmark gone, or new
			survey.Problems = append(survey.Problems, fmt.Sprintf("the %v side on %s: %v", side, b.Name, fault))
		}
	}
	return survey, nil
}

// NextLayout implements [gate.Sampler]. A finished binary has but one layout.
func (*Sampler) NextLayout(context.Context, []gate.Benchmark) error { return nil }

// Round implements [gate.Sampler]. It takes one pair of each benchmark.
func (s *Sampler) Round(ctx context.Context, open []gate.Benchmark, _ time.Duration) (rounds []gate.Round) {
	for _, i := range rand.Perm(len(open)) {
		round := gate.Round{Benchmark: open[i], Method: "in turns, on all CPUs, by wall time", Pairs: []gate.Pair{{Weight: 1}}}
		for _, side := range rand.Perm(2) {
			sample, err := s.sample(ctx, gate.Side(side), open[i])
			if ctx.Err() != nil {
				return rounds
			}
			if round.Pairs[0].Samples[side] = sample; err != nil {
				round.Pairs, round.Err = nil, fmt.Errorf("the %v side failed: %w", gate.Side(side), err)
				break
			}
		}
		rounds = append(rounds, round)
	}
	return rounds
}

func (s *Sampler) sample(ctx context.Context, side gate.Side, b gate.Benchmark) (gate.Sample, error) {
	c := s.cases[b]
	if s.fixtures[c.Workload.Name()] == nil {
		fixture, err := harness.Prepare(ctx, s.cache, c.Workload)
		if err != nil {
			return nil, err
		}
		s.fixtures[c.Workload.Name()] = fixture
	}
	usage, err := s.fixtures[c.Workload.Name()].Sample(ctx, harness.Engine(s.paths[side], c.Program))
	if err != nil {
		return nil, err
	}
	sample := gate.Sample{results.Time: usage.Wall.Seconds()}
	if usage.PeakRSS > 0 { // not every system reports it
		sample[results.PeakRSS] = float64(usage.PeakRSS)
	}
	return sample, nil
}
