// Package harness measures engines and outside programs, each sample as a fresh
// process whose output is verified.
//
// [Plan.Run] measures a suite. [Prepare] and [Stage.Sample] take single samples,
// for a caller with a schedule of its own. A Go engine can also be measured
// under "go test -bench", by package enginebench.
package harness

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/workload"
	"github.com/onesort/onesort/peers"
)

// MaxCount is the most samples that a case may have.
const MaxCount = 1000

// A Plan says what to measure, and how.
type Plan struct {
	Suite    suite.Suite
	Programs []Program // at least those that Suite names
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
	r := runner{Plan: p, random: rand.New(rand.NewPCG(p.Seed, 0)), run: &results.Run{Header: p.Header}}
	r.run.Date, r.run.Machine, r.run.Count = time.Now().UTC().Truncate(time.Second), thisMachine(), p.Count
	for _, target := range p.Suite.Reachable() {
		r.run.Targets = append(r.run.Targets, target.Stored())
	}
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
	if r.Count < 1 || len(r.Suite.Entries) == 0 {
		return errors.New("nothing to measure")
	}
	trials, err := r.enrol(ctx)
	if err != nil {
		return err
	}
	// One data set at a time, so that it stays in the page cache.
	for len(trials) > 0 {
		data := source(trials[0].Workload)
		group := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return source(t.Workload) != data })
		trials = slices.DeleteFunc(trials, func(t *trial) bool { return source(t.Workload) == data })
		if err := r.prepare(ctx, group); err != nil {
			return err
		}
		if err := r.interleave(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

// source returns what decides w's rows, whatever their form.
func source(w workload.Workload) workload.Workload {
	return workload.Workload{Shape: w.Shape, Rows: w.Rows, Seed: w.Set().Seed, File: w.File}
}

// enrol finds each case's program, and lists all in the results.
func (r *runner) enrol(ctx context.Context) ([]*trial, error) {
	var trials []*trial
	for _, entry := range r.Suite.Entries {
		if w := entry.Workload; w.File == "" {
			if err := w.Set().Validate(); err != nil {
				return nil, err
			}
		}
		trials = append(trials, &trial{Entry: entry, result: &results.Case{ID: entry.ID()}})
	}
	for _, t := range trials {
		i := slices.IndexFunc(r.Programs, func(p Program) bool { return p.Name == t.result.Program })
		if i < 0 {
			return nil, fmt.Errorf("unknown engine %q: choose from %v", t.Program, names(r.Programs))
		}
		t.program = r.Programs[i]
	}
	for _, program := range r.Programs {
		own := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.program.Name != program.Name })
		if len(own) == 0 {
			continue
		}
		if err := program.Identify(ctx); errors.Is(err, peers.ErrMissing) {
			for _, t := range own {
				t.result.Fail(results.Missing, err.Error())
			}
		} else if err != nil {
			return nil, err
		}
		program.Headline = slices.ContainsFunc(own, func(t *trial) bool { return t.Headline })
		r.run.Programs = append(r.run.Programs, program.Program)
	}
	return trials, nil
}

func names(programs []Program) []string {
	var list []string
	for _, p := range programs {
		list = append(list, p.Name)
	}
	return list
}

// prepare gives each trial its stage, one for each workload.
func (r *runner) prepare(ctx context.Context, group []*trial) error {
	stages := map[workload.Workload]*Stage{}
	for _, t := range group {
		w := t.Workload
		if stages[w] == nil {
			r.report("preparing " + w.Title())
			stage, err := Prepare(ctx, r.Cache, w)
			if err != nil {
				return err
			}
			stage.Timeout, stages[w] = r.Timeout, stage
			r.run.Workloads = append(r.run.Workloads, results.Workload{
				Name: t.result.Workload, Title: w.Title(), Headline: t.Headline,
				Rows: stage.Rows, Bytes: stage.Input.Bytes, Fingerprint: stage.Input.Fingerprint,
				Memory: w.Memory, Workers: w.Workers,
			})
		}
		t.stage = stages[w]
		r.run.Cases = append(r.run.Cases, t.result)
	}
	return nil
}

func (r *runner) report(doing string) {
	if r.Progress != nil {
		r.Progress(float64(r.steps)/float64(len(r.Suite.Entries)*(r.Count+1)), doing)
	}
}
