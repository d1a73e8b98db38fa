package report

import (
	"math"

	"github.com/onesort/onesort/bench/results"
)

// The outcomes of a target.
const (
	met         = "met"
	missed      = "missed"
	undecided   = "undecided" // the interval includes the bound, or there are too few samples for one
	notMeasured = "not measured"
)

// A verdict is how a run fares against a target.
type verdict struct {
	outcome string
	figure  results.Summary
	against []results.ID // the other that counted, in each comparison
	absent  []results.ID // cases that the target names, but that have no samples
}

// judge computes t's figure from a run. The interval of a geometric mean runs
// between the means of the intervals' ends, which errs on the wide side.
func judge(run *results.Run, t results.Target) verdict {
	v := verdict{figure: results.Summary{Median: 1, Low: 1, High: 1, Confident: true}}
	measured := len(t.Comparisons) > 0
	root := func(x float64) float64 { return math.Pow(x, 1/float64(len(t.Comparisons))) }
	for _, c := range t.Comparisons {
		s, ok := v.compare(run, t.Measure, c)
		measured = measured && ok
		f := &v.figure
		f.Median, f.Low, f.High, f.Confident = f.Median*root(s.Median), f.Low*root(s.Low), f.High*root(s.High), f.Confident && s.Confident
	}

	within, beyond := v.figure.High <= t.Bound, v.figure.Low > t.Bound
	if t.Measure == results.Speedup {
		within, beyond = v.figure.Low >= t.Bound, v.figure.High < t.Bound
	}
	switch {
	case !measured:
		return verdict{outcome: notMeasured, absent: v.absent}
	case v.figure.Confident && within:
		v.outcome = met
	case v.figure.Confident && beyond:
		v.outcome = missed
	default:
		v.outcome = undecided
	}
	return v
}

// compare returns one comparison's figure, and notes in v what it rests on.
func (v *verdict) compare(run *results.Run, measure results.Measure, c results.Comparison) (results.Summary, bool) {
	unit := measure.Unit()
	summary := func(id results.ID) (results.Summary, bool) {
		s, ok := run.Case(id).Summary(unit)
		if !ok {
			v.absent = append(v.absent, id)
		}
		return s, ok
	}
	subject, ok := summary(c.Subject)
	switch measure {
	case results.Peak, results.Duration:
		return subject, ok
	case results.SpillShare:
		size := float64(run.Workload(c.Subject.Workload).Bytes)
		return results.Summary{Median: subject.Median / size, Low: subject.Low / size, High: subject.High / size, Confident: subject.Confident}, ok
	}

	// A slowdown is against the slowest other, and every other measure against the best.
	var other *results.Case
	var otherMedian float64
	for _, id := range c.Against {
		s, found := summary(id)
		ok = ok && (found || measure != results.Slowdown)
		if found && (other == nil || (s.Median > otherMedian) == (measure == results.Slowdown)) {
			other, otherMedian = run.Case(id), s.Median
		}
	}
	if !ok || other == nil {
		return results.Summary{}, false
	}
	v.against = append(v.against, other.ID)
	return between(run.Case(c.Subject), other, unit, func(subject, other float64) float64 {
		switch measure {
		case results.Speedup:
			return other / subject
		case results.ExtraTime:
			return subject - other
		}
		return subject / other
	}), true
}
