package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Options adjust [Run].
type Options struct {
	Policy Policy
	Budget time.Duration // after which whatever is open is judged as it stands

	// Progress, if not nil, is called before each layout.
	Progress func(layout, open int)

	// Warn, if not nil, is told early that the budget will not be enough.
	Warn func(message string)
}

// looks are the numbers of layouts after which open benchmarks are judged. Each
// look is a chance to err, so they are few and fixed. When the time runs out, a
// last look takes the place of the next one here.
var looks = [...]int{5, 7, 10, 13, 16, 20, 25, 32, 45, 65, 100, maxLayouts}

const (
	maxLayouts = 200

	// A layout is used for this many times as long as it took to link.
	layoutReuse = 3

	// A round gives each benchmark between these times: less if there are many,
	// so that about plannedLayouts fit in the budget.
	shortestRound, longestRound = 30 * time.Millisecond, 400 * time.Millisecond
	plannedLayouts              = 20

	// After each layout, suspects may take this fraction of its time for themselves.
	suspectShare = 2

	// Once a regression has settled the verdict, others that seem worse get half
	// as long again as the run has taken, but at least this.
	leastAfterRegression = 15 * time.Second
)

// Run measures the two sides in pairs, in one code layout after another, until
// every benchmark is decided or the budget is spent.
func Run(ctx context.Context, sampler Sampler, options Options) (*Report, error) {
	r := &run{Options: options, sampler: sampler, began: time.Now(), series: map[Benchmark]*pairedSeries{}}
	r.deadline = r.began.Add(options.Budget)
	budgeted, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()

	err := r.survey(budgeted)
	for err == nil && len(r.waiting) > 0 {
		err = r.sample(budgeted, r.nextBatch())
	}
	outOfTime := err != nil && (budgeted.Err() != nil || errors.Is(err, context.DeadlineExceeded))
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && !outOfTime:
		return nil, err
	case outOfTime || r.regressed:
		r.explainShortfall()
	}
	report := newReport(r.judge.all(r.measures), r.evidence)
	report.Paired = true
	return report, nil
}

type run struct {
	Options
	sampler         Sampler
	began, deadline time.Time

	evidence
	judge   judge
	series  map[Benchmark]*pairedSeries
	waiting []*pairedSeries // not yet begun, most suspect first

	pace              float64       // real time over the series' costs, in the last layout
	linking           time.Duration // for the last layout
	warned, regressed bool
}

func (r *run) survey(ctx context.Context) error {
	survey, err := r.sampler.Survey(ctx)
	if err != nil {
		return err
	}
	r.evidence = match(survey, r.Policy)
	r.judge, r.pace = newJudge(r.comparisons, len(looks)), 1
	for _, m := range unsettled(r.measures) {
		s := r.series[m.Benchmark]
		if s == nil {
			s = &pairedSeries{Benchmark: m.Benchmark, cost: max(survey.Costs[m.Benchmark], time.Millisecond)}
			s.touched = slices.Contains(survey.Touched, m.Package)
			r.series[m.Benchmark], r.waiting = s, append(r.waiting, s)
		}
		if m.unit == timeUnit && len(m.before) > 0 && len(m.after) > 0 {
			s.firstRatio = median(m.after) / median(m.before)
		}
		m.before, m.after, m.paired = nil, nil, true
		s.measures = append(s.measures, m)
	}
	slices.SortStableFunc(r.waiting, func(a, b *pairedSeries) int {
		if a.touched != b.touched {
			return map[bool]int{true: -1, false: +1}[a.touched]
		}
		return cmp.Compare(b.firstRatio, a.firstRatio)
	})
	return nil
}

// nextBatch returns all the waiting benchmarks, if the budget can bring them
// to the first look. If not, a pass is out of reach, but a regression can still
// be found: so it returns as many of the most suspect as can be decided.
func (r *run) nextBatch() []*pairedSeries {
	n, left := len(r.waiting), time.Until(r.deadline)
	if r.timeNeeded(r.waiting) > left {
		r.warnOfShortfall()
		for n > 1 && r.timeNeeded(r.waiting[:n]) > left/3 {
			n = n * 3 / 4
		}
	}
	batch := slices.Clone(r.waiting[:n])
	r.waiting = r.waiting[n:]
	return batch
}

func (r *run) sample(ctx context.Context, open []*pairedSeries) error {
	for layout := 1; len(open) > 0 && layout <= maxLayouts; layout++ {
		if r.Progress != nil {
			r.Progress(layout, len(open)+len(r.waiting))
		}
		began := time.Now()
		if err := r.sampleLayout(ctx, open, layout); err != nil {
			return err
		}
		took := time.Since(began)
		r.pace = float64(took) / float64(totalCost(open))
		open = slices.DeleteFunc(open, r.look)
		if err := r.sampleSuspects(ctx, open, took/suspectShare); err != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(s *pairedSeries) bool { return s.closed || r.regressed && r.seemsFine(s) })
		if layout == looks[2] && r.timeNeeded(open) > time.Until(r.deadline) {
			r.warnOfShortfall()
		}
	}
	return nil
}

// sampleSuspects gives further layouts to the few benchmarks that look slowest. In
// a large module they might not otherwise get enough for a proof within the budget.
func (r *run) sampleSuspects(ctx context.Context, open []*pairedSeries, allowed time.Duration) error {
	const few, plainly = 4, 2 // benchmarks, and thresholds
	if len(open) <= few {
		return nil
	}
	for end := time.Now().Add(allowed); !r.regressed && time.Until(end) > (1+layoutReuse)*r.linking; {
		suspects := slices.DeleteFunc(slices.Clone(open), func(s *pairedSeries) bool { return s.closed || !(s.suspicion() > plainly) })
		if len(suspects) == 0 {
			break
		}
		slices.SortFunc(suspects, func(a, b *pairedSeries) int { return cmp.Compare(b.suspicion(), a.suspicion()) })
		suspects = suspects[:min(len(suspects), few)]
		if err := r.sampleLayout(ctx, suspects, 1); err != nil {
			return err
		}
		for _, s := range suspects {
			r.look(s)
		}
	}
	return nil
}

func totalCost(series []*pairedSeries) (cost time.Duration) {
	for _, s := range series {
		cost += s.cost
	}
	return cost
}

// sampleLayout links a layout, and adds one value to each open benchmark.
func (r *run) sampleLayout(ctx context.Context, open []*pairedSeries, layout int) error {
	began := time.Now()
	if !began.Before(r.deadline) {
		return context.DeadlineExceeded
	}
	benchmarks := make([]Benchmark, len(open))
	for i, s := range open {
		benchmarks[i] = s.Benchmark
	}
	if err := r.sampler.NextLayout(ctx, benchmarks); err != nil {
		return err
	}
	r.linking = time.Since(began)

	left := time.Until(r.deadline)
	length := min(layoutReuse*r.linking, left/time.Duration(max(plannedLayouts-layout, 4)))
	if layout > 2*plannedLayouts { // a long budget must not run out of layouts
		length = max(length, left/time.Duration(maxLayouts+1-layout))
	}
	each := min(max(left/time.Duration(plannedLayouts*len(open)), shortestRound), longestRound)
	for end := time.Now().Add(length); ; {
		for _, round := range r.sampler.Round(ctx, benchmarks, each) {
			if ctx.Err() == nil || round.Err == nil {
				r.series[round.Benchmark].addRound(round)
			}
		}
		benchmarks = slices.DeleteFunc(benchmarks, func(b Benchmark) bool { return r.series[b].closed || r.series[b].knowsLayout() })
		if ctx.Err() != nil || len(benchmarks) == 0 || !time.Now().Before(end) {
			break
		}
	}
	for _, s := range open {
		s.endLayout()
	}
	return ctx.Err()
}

// look judges s if a look is due, and reports whether it needs no more samples.
func (r *run) look(s *pairedSeries) (closed bool) {
	if s.closed || !slices.Contains(looks[:], s.layouts()) {
		return s.closed
	}
	report := Report{Comparisons: r.judge.all(s.measures)}
	if report.count(Regression) > 0 && !r.regressed {
		if end := time.Now().Add(max(time.Since(r.began)/2, leastAfterRegression)); end.Before(r.deadline) {
			r.deadline = end
		}
		r.regressed = true
	}
	s.closed = report.count(Regression) > 0 || report.count(Undecided) == 0 || s.layouts() == maxLayouts
	return s.closed
}

// seemsFine reports whether s has had a look, and no estimate is past its threshold.
func (r *run) seemsFine(s *pairedSeries) bool {
	return s.layouts() >= looks[0] && !slices.ContainsFunc(s.measures, func(m *measure) bool {
		return float64(r.judge.one(m).Change)*-float64(m.better) > float64(m.threshold)
	})
}

// timeNeeded estimates how much longer some benchmarks need for their verdicts.
func (r *run) timeNeeded(series []*pairedSeries) (needed time.Duration) {
	for _, s := range series {
		layouts := s.layouts()
		for _, m := range s.measures {
			layouts = max(layouts, r.judge.layoutsNeeded(m))
		}
		needed += time.Duration(float64(layouts-s.layouts()) * r.pace * float64(s.cost))
	}
	return needed
}

// undecided returns the benchmarks that more time could still decide.
func (r *run) undecided() []*pairedSeries {
	var series []*pairedSeries
	for _, s := range r.series {
		report := Report{Comparisons: r.judge.all(s.measures)}
		if !s.closed && report.count(Undecided) > 0 && report.count(Regression) == 0 {
			series = append(series, s)
		}
	}
	return series
}

// advice names a budget that should be enough. Of a benchmark that has had no
// look, nothing is known yet, so it is allowed three times the least.
func (r *run) advice() string {
	undecided := r.undecided()
	unseen := slices.DeleteFunc(slices.Clone(undecided), func(s *pairedSeries) bool { return s.layouts() >= looks[0] })
	minutes := (time.Since(r.began)+r.timeNeeded(undecided)+2*r.timeNeeded(unseen)).Minutes()*1.5 + 1
	return fmt.Sprintf("try --budget %dm, share the work with --shard, or select fewer benchmarks with --bench", int(minutes))
}

func (r *run) warnOfShortfall() {
	if r.Warn != nil && !r.warned && !r.regressed {
		r.Warn("the time budget will probably run out; " + r.advice())
	}
	r.warned = true
}

func (r *run) explainShortfall() {
	switch {
	case len(r.series) == 0:
		r.problems = append(r.problems, "the time budget ran out before each benchmark had run once; raise --budget, or select fewer benchmarks with --bench")
	case len(r.undecided()) == 0:
	case r.regressed:
		r.notes = append(r.notes, "the run ended early, because a regression had settled the verdict")
	default:
		r.problems = append(r.problems, "the time budget ran out; "+r.advice())
	}
}
