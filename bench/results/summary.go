package results

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// Confidence is the level of a [Summary]'s interval, as in benchstat.
const Confidence = 0.95

// A Summary is the median of some samples, and an interval around it.
type Summary struct {
	Median, Low, High float64

	// Confident says that the interval holds the true median with
	// [Confidence]. That takes six samples; with fewer it is their range.
	Confident bool
}

// Summary sums up c's values in one unit, if it has any.
func (c *Case) Summary(unit string) (Summary, bool) {
	values := c.Values[unit]
	if len(values) == 0 {
		return Summary{}, false
	}
	sample := benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
	s := benchmath.AssumeNothing.Summary(sample, Confidence)
	if math.IsInf(s.Lo, 0) || math.IsInf(s.Hi, 0) {
		return Summary{Median: s.Center, Low: slices.Min(values), High: slices.Max(values)}, true
	}
	return Summary{Median: s.Center, Low: s.Lo, High: s.Hi, Confident: true}, true
}
