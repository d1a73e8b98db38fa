package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
	"golang.org/x/perf/benchmath"

	"github.com/onesort/onesort/internal/gate"
)

// A tally counts verdicts.
type tally map[gate.Verdict]int

func (t tally) total() int { return t[gate.Regression] + t[gate.Pass] + t[gate.Undecided] }

func (t tally) share(v gate.Verdict) float64 { return float64(t[v]) / float64(t.total()) }

func (t tally) String() string {
	return fmt.Sprintf("%d | %.1f%% | %.1f%% | %.1f%%",
		t.total(), 100*t.share(gate.Regression), 100*t.share(gate.Pass), 100*t.share(gate.Undecided))
}

func (l *lab) printFigures(ctx context.Context, w io.Writer, from, to int) error {
	r, err := l.load()
	if err != nil {
		return err
	}
	to = cmp.Or(to, len(r.Rounds))
	if from < 0 || to > len(r.Rounds) || to-from < 8 {
		return fmt.Errorf("a replay needs 8 or more of the %d rounds recorded", len(r.Rounds))
	}
	r.Rounds = r.Rounds[from:to]

	r.printEffects(w)
	if err := r.printInterleaved(ctx, w); err != nil {
		return err
	}
	r.printFiles(w)
	fmt.Fprint(w, "\n| Live run | Budget | Verdict | Seconds |\n|---|--:|---|--:|\n")
	for _, run := range r.Live {
		fmt.Fprintf(w, "| %s | %s | %s | %.0f |\n", run.Build, run.Budget, run.Verdict, run.Seconds)
	}
	return nil
}

// printEffects shows what each edit really does, over the whole recording.
func (r *recording) printEffects(w io.Writer) {
	fmt.Fprintf(w, "%d rounds\n\n| Benchmark | Base | Noise of a pair |", len(r.Rounds))
	for _, build := range builds[1:] {
		fmt.Fprintf(w, " %s |", build)
	}
	fmt.Fprint(w, "\n|---|--:|--:|--:|--:|--:|--:|\n")
	for i, b := range r.Benchmarks {
		times := r.times(base, i)
		fmt.Fprintf(w, "| %s | %.1f ms | %.0f%% |", b.Name, 1000*median(times), 100*stats.StdDev(logRatios(times, r.times(movedCode, i))))
		for _, build := range builds[1:] {
			fmt.Fprintf(w, " %+.1f%% |", 100*math.Expm1(median(logRatios(times, r.times(build, i)))))
		}
		fmt.Fprintln(w)
	}
}

func (r *recording) times(build string, benchmark int) []float64 {
	var times []float64
	for _, round := range r.Rounds {
		for _, t := range round.Takes[build][benchmark] {
			times = append(times, t.Sample[seconds])
		}
	}
	return times
}

func logRatios(before, after []float64) []float64 {
	ratios := make([]float64, len(before))
	for i := range ratios {
		ratios[i] = math.Log(after[i] / before[i])
	}
	return ratios
}

func median(values []float64) float64 { return stats.Sample{Xs: values}.Quantile(0.5) }

// An outcome sums up the replays of one scenario.
type outcome struct {
	verdicts        tally
	seconds, rounds []float64
}

func (r *recording) replay(ctx context.Context, s scenario, trials []trial) (outcome, error) {
	o := outcome{verdicts: tally{}}
	for _, t := range trials {
		p := &player{change: t.change, benchmarks: r.Benchmarks, rounds: t.rounds}
		report, err := p.play(ctx, gate.Policy{Threshold: s.threshold})
		if err != nil {
			return outcome{}, err
		}
		o.verdicts[report.Verdict]++
		o.seconds, o.rounds = append(o.seconds, p.elapsed), append(o.rounds, float64(p.played))
	}
	return o, nil
}

func (r *recording) printInterleaved(ctx context.Context, w io.Writer) error {
	fmt.Fprint(w, "\n| Change | Replays | Fails | Passes | Cannot judge | Median time | Longest | Mean rounds |\n|---|--:|--:|--:|--:|--:|--:|--:|\n")
	for _, s := range scenarios {
		o, err := r.replay(ctx, s, r.trials(s))
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "| %s | %v | %.0f s | %.0f s | %.0f |\n", s.title, o.verdicts, median(o.seconds), slices.Max(o.seconds), stats.Mean(o.rounds))
	}
	return nil
}

// printFiles compares gates on two files, measured one after the other.
func (r *recording) printFiles(w io.Writer) {
	fmt.Fprint(w, "\n| Change | Pairs of files | Fails | Passes | Cannot judge | benchstat fails | Bare threshold fails |\n|---|--:|--:|--:|--:|--:|--:|\n")
	for _, s := range scenarios {
		ours, benchstat, bare := r.judgeFiles(s)
		fmt.Fprintf(w, "| %s | %v | %.1f%% | %.1f%% |\n", s.title, ours, 100*benchstat.share(gate.Regression), 100*bare.share(gate.Regression))
	}
}

func (r *recording) judgeFiles(s scenario) (ours, benchstat, bare tally) {
	ours, benchstat, bare = tally{}, tally{}, tally{}
	for _, t := range r.trials(s) {
		files := r.asFiles(t)
		ours[gate.Compare(files[gate.Old], files[gate.New], gate.Policy{Threshold: s.threshold}).Verdict]++
		benchstat[failIfAny(files, benchstatShowsSlower)]++
		bare[failIfAny(files, func(before, after []float64) bool {
			return median(after) > median(before)*(1+float64(s.threshold))
		})]++
	}
	return ours, benchstat, bare
}

// failIfAny applies another gate's rule to each benchmark's times.
func failIfAny(pair [2]*gate.Results, slower func(before, after []float64) bool) gate.Verdict {
	for _, b := range pair[gate.Old].Benchmarks() {
		if slower(pair[gate.Old].Values(b, seconds), pair[gate.New].Values(b, seconds)) {
			return gate.Regression
		}
	}
	return gate.Pass
}

// benchstatShowsSlower makes the calls by which benchstat decides between
// printing a change and printing "~".
func benchstatShowsSlower(before, after []float64) bool {
	thresholds := &benchmath.DefaultThresholds
	c := benchmath.AssumeNothing.Compare(benchmath.NewSample(before, thresholds), benchmath.NewSample(after, thresholds))
	return c.P <= c.Alpha && median(after) > median(before)
}
