package main

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/onesort/onesort/bench/pick"
	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/internal/table"
)

var goals = []struct {
	goal      pick.Goal
	actual    func(process.Usage) float64
	predicted func(pick.Candidate) float64
}{
	{pick.Time, func(u process.Usage) float64 { return u.Wall.Seconds() }, func(c pick.Candidate) float64 { return c.Seconds }},
	{pick.CPU, func(u process.Usage) float64 { return u.CPU.Seconds() }, func(c pick.Candidate) float64 { return c.CPUSeconds }},
	{pick.Memory, func(u process.Usage) float64 { return float64(u.PeakRSS) }, func(c pick.Candidate) float64 { return float64(c.PeakBytes) }},
}

// A score counts, for each check and run, how often the check held.
type score map[string][runs]struct{ held, of int }

// add scores one piece of advice, and returns its misses.
func (s score) add(run int, advice pick.Advice, actual map[string][]process.Usage) (misses []string) {
	check := func(name string, held bool, miss string) {
		counts := s[name]
		if counts[run].of++; held {
			counts[run].held++
		} else {
			misses = append(misses, miss)
		}
		s[name] = counts
	}
	for _, g := range goals {
		samples, medians, best := map[string]*benchmath.Sample{}, map[string]float64{}, ""
		for engine, usages := range actual {
			var values []float64
			for _, usage := range usages {
				values = append(values, g.actual(usage))
			}
			samples[engine] = benchmath.NewSample(values, &benchmath.DefaultThresholds)
			if medians[engine] = benchmath.AssumeNothing.Summary(samples[engine], 0.95).Center; best == "" || medians[engine] < medians[best] {
				best = engine
			}
		}
		chosen := advice.Best[g.goal]
		good := samples[chosen] != nil && (medians[chosen] <= 1.05*medians[best] || benchmath.AssumeNothing.Compare(samples[chosen], samples[best]).P >= 0.05)
		check(fmt.Sprintf("Choice for %s: within 5%% of the best, or tied", g.goal), good, fmt.Sprintf("%s: chose %s, not %s;", g.goal, chosen, best))
		for _, c := range advice.Candidates {
			if off := g.predicted(c)/medians[c.Engine] - 1; c.Fits {
				check(fmt.Sprintf("Predicted %s: within 25%%", g.goal), math.Abs(off) <= 0.25, fmt.Sprintf("%s %s %+.0f%%;", c.Engine, g.goal, 100*off))
			}
		}
	}
	return misses
}

func (s score) table() string {
	t := table.New("Check").Right("Run 1", "Run 2", "Run 3")
	for _, check := range slices.Sorted(maps.Keys(s)) {
		cells := []string{check}
		for _, count := range s[check] {
			cells = append(cells, fmt.Sprintf("%d of %d", count.held, count.of))
		}
		t.Add(cells...)
	}
	return t.Markdown()
}
