package main

import (
	"context"
	"slices"
	"time"

	"github.com/onesort/onesort/internal/gate"
	"github.com/onesort/onesort/internal/gate/gotest"
)

const (
	budget = 120.0 // seconds, as by default

	// compileSeconds is about what a live run spends before its first sample.
	compileSeconds = 5.0
)

// A change says which build each benchmark of each side comes from.
type change struct {
	old, new string

	// If planted is set, only the benchmark numbered victim comes from that
	// build. A slowdown is harder to catch in one benchmark than in all.
	planted string
	victim  int
}

func (c change) build(side gate.Side, benchmark int) string {
	switch {
	case side == gate.Old:
		return c.old
	case c.planted != "" && benchmark == c.victim:
		return c.planted
	}
	return c.new
}

// A player is a [gate.Sampler] that plays recorded rounds, each at most once,
// and keeps the time that they took.
type player struct {
	change
	benchmarks []gate.Benchmark
	rounds     []round

	played  int
	taken   map[seat]int
	elapsed float64
}

type seat struct {
	side      gate.Side
	benchmark int
}

func (p *player) play(ctx context.Context, policy gate.Policy) (*gate.Report, error) {
	p.elapsed = compileSeconds
	return gate.Run(ctx, p, gate.Options{Policy: policy, Budget: time.Hour})
}

func (p *player) spend(cost float64) error {
	if p.elapsed += cost; p.elapsed > budget {
		p.elapsed = budget
		return context.DeadlineExceeded
	}
	return nil
}

func (p *player) Survey(_ context.Context, side gate.Side) (*gate.Results, error) {
	survey := new(gate.Results)
	for i, b := range p.benchmarks {
		t := p.rounds[0].Takes[p.build(side, i)][i][0]
		survey.Add(b, t.Sample)
		p.elapsed += t.Cost
	}
	return survey, nil
}

func (*player) PairsPerRound(surveyed gate.Sample) int {
	return new(gotest.Sampler).PairsPerRound(surveyed)
}

func (p *player) BeginRound(context.Context, []gate.Benchmark) error {
	if p.played == len(p.rounds) {
		return context.DeadlineExceeded
	}
	p.played++
	p.taken = map[seat]int{}
	return p.spend(p.rounds[p.played-1].Relink)
}

func (p *player) Sample(_ context.Context, side gate.Side, b gate.Benchmark) (gate.Sample, error) {
	i := slices.Index(p.benchmarks, b)
	t := p.rounds[p.played-1].Takes[p.build(side, i)][i][p.taken[seat{side, i}]]
	p.taken[seat{side, i}]++
	return t.Sample, p.spend(t.Cost)
}

// A scenario is a kind of change, and the threshold it is held to.
type scenario struct {
	title     string
	planted   string // "" for a harmless change
	onlyOne   bool
	threshold gate.Threshold
}

var scenarios = []scenario{
	{"harmless", "", false, 0.05},
	{"10% planted in all ten", slower10, false, 0.05},
	{"10% planted in one", slower10, true, 0.05},
	{"harmless, `--threshold 2%`", "", false, 0.02},
	{"5% planted in all ten, `--threshold 2%`", slower5, false, 0.02},
	{"5% planted in one, `--threshold 2%`", slower5, true, 0.02},
}

// A trial is one change, and the order in which it meets the rounds.
type trial struct {
	change
	rounds []round
}

// trials starts at every round, forwards and backwards, wrapping at the ends,
// with each harmless build as the old side.
func (r *recording) trials(s scenario) []trial {
	var trials []trial
	for start := range r.Rounds {
		forwards := slices.Concat(r.Rounds[start:], r.Rounds[:start])
		backwards := slices.Clone(forwards)
		slices.Reverse(backwards)
		for step, rounds := range [][]round{forwards, backwards} {
			for i, old := range harmless {
				c := change{old: old, new: harmless[(i+1+step)%len(harmless)]}
				if s.onlyOne {
					c.planted, c.victim = s.planted, (start+i+step*len(harmless))%len(r.Benchmarks)
				} else if s.planted != "" {
					c.new = s.planted
				}
				trials = append(trials, trial{c, rounds})
			}
		}
	}
	return trials
}

// asFiles cuts two files from a trial: the old side from its first round, and
// the new side from the next. Each has ten consecutive samples from one process.
func (r *recording) asFiles(t trial) (files [2]*gate.Results) {
	for side := range files {
		files[side] = new(gate.Results)
		for i, b := range r.Benchmarks {
			for _, take := range t.rounds[side].Takes[t.build(gate.Side(side), i)][i] {
				files[side].Add(b, take.Sample)
			}
		}
	}
	return files
}
