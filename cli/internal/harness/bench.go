// Package harness measures engines and outside programs, each sample as a fresh
// process whose output is verified.
//
// [Plan.Run] measures a suite. [Prepare] and [Fixture.Sample] take single
// samples, for a caller with a schedule of its own.
package harness

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/peers"
)

// MaxCount is the most samples that a case may have.
const MaxCount = 1000

// A Plan says what to measure, and how.
type Plan struct {
	Suite    suite.Suite
	Programs Programs // at least those that Suite names
	Cache    dataset.Cache

	Count   int           // samples of each case, as far as its budget goes
	Seed    uint64        // of the order of the samples
	Timeout time.Duration // for one sample; 0 for none

	// Header goes into the results, once Run has added the date, the machine
	// and Count.
	Header results.Header

	// Progress, if not nil, hears of each step before it is taken, and never
	// while one is being timed. Done is the share of all steps, up to 1.
	Progress func(done float64, doing string)
}

// Run measures the suite. What a program does wrong is in the results. After
// any other error they are what was measured until then, marked as interrupted.
func (p Plan) Run(ctx context.Context) (*results.Run, error) {
	r := runner{Plan: p, random: rand.New(rand.NewPCG(p.Seed, 0)), run: &results.Run{Header: p.Header, Targets: p.Suite.Reachable()}}
	r.run.Date, r.run.Machine, r.run.Count = time.Now().UTC().Truncate(time.Second), thisMachine(), p.Count
	err := r.measureAll(ctx)
	r.run.Interrupted = err != nil
	return r.run, err
}

type runner struct {
	Plan
	random *rand.Rand
	run    *results.Run
	steps  int // taken or passed over; each case has a warm-up and Count more
}

func (r *runner) measureAll(ctx context.Context) error {
	trials, err := r.newTrials(ctx)
	// One data set at a time, so that it stays in the page cache.
	for len(trials) > 0 && err == nil {
		first := trials[0].Workload
		sameRows := func(t *trial) bool {
			data := t.Workload.Data
			data.Form = first.Data.Form
			return data == first.Data && t.Workload.Input == first.Input
		}
		group := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !sameRows(t) })
		trials = slices.DeleteFunc(trials, sameRows)
		if err = r.prepare(ctx, group); err == nil {
			err = r.interleave(ctx, group)
		}
	}
	return err
}

// newTrials finds each case's program, and lists those in the results.
func (r *runner) newTrials(ctx context.Context) (trials []*trial, err error) {
	missing := map[string]error{}
	for _, c := range r.Suite.Cases {
		t := &trial{Case: c, result: &results.Case{ID: c.ID()}}
		if t.program = r.Programs[t.result.Program]; t.program == nil {
			return nil, fmt.Errorf("unknown engine %q: choose from %v", c.Program, slices.Sorted(maps.Keys(r.Programs)))
		}
		name := t.program.Name
		if _, known := missing[name]; !known {
			if missing[name] = t.program.Identify(ctx); missing[name] != nil && !errors.Is(missing[name], peers.ErrMissing) {
				return nil, missing[name]
			}
			described := t.program.Program
			described.Headline = slices.ContainsFunc(r.Suite.Cases, func(other suite.Case) bool { return other.Program == c.Program && other.Headline })
			r.run.Programs = append(r.run.Programs, described)
		}
		if missing[name] != nil {
			t.result.Fail(results.Missing, missing[name].Error())
		}
		trials = append(trials, t)
	}
	return trials, nil
}

// prepare gives each trial its fixture, one for each workload.
func (r *runner) prepare(ctx context.Context, group []*trial) error {
	fixtures := map[string]*Fixture{}
	for _, t := range group {
		w, name := t.Workload, t.result.Workload
		if fixtures[name] == nil {
			r.report("preparing " + w.Title())
			f, err := Prepare(ctx, r.Cache, w)
			if err != nil {
				return err
			}
			f.Timeout, fixtures[name] = r.Timeout, f
			r.run.Workloads = append(r.run.Workloads, results.Workload{
				Name: name, Title: w.Title(), Headline: t.Headline,
				Rows: f.Rows, Bytes: f.Input.Bytes, Fingerprint: f.Input.Fingerprint,
				Memory: w.Options.Memory, Workers: w.Options.Workers, CPUs: w.CPUs,
			})
		}
		t.fixture = fixtures[name]
		r.run.Cases = append(r.run.Cases, t.result)
	}
	return nil
}

func (r *runner) report(doing string) {
	if r.Progress != nil {
		r.Progress(float64(r.steps)/float64(len(r.Suite.Cases)*(r.Count+1)), doing)
	}
}
