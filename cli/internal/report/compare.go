package report

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
	"golang.org/x/perf/benchmath"

	"github.com/onesort/onesort/bench/results"
)

// differ reports whether benchstat would call two cases different in a unit.
func differ(a, b *results.Case, unit string) bool {
	sample := func(c *results.Case) *benchmath.Sample {
		return benchmath.NewSample(slices.Clone(c.Values[unit]), &benchmath.DefaultThresholds)
	}
	comparison := benchmath.AssumeNothing.Compare(sample(a), sample(b))
	return comparison.P <= comparison.Alpha
}

// between returns f of two cases' medians, such as their ratio, with its
// interval. That holds the values of f which benchstat's test, the Mann-Whitney
// U-test, would not reject: it is f over all pairs of samples, less the
// extremes that chance explains (the Moses interval).
func between(a, b *results.Case, unit string, f func(a, b float64) float64) results.Summary {
	const mostSamples = 1000 // their pairs are listed
	xs, ys := a.Values[unit], b.Values[unit]
	xs, ys = xs[:min(len(xs), mostSamples)], ys[:min(len(ys), mostSamples)]
	var pairs []float64
	for _, x := range xs {
		for _, y := range ys {
			pairs = append(pairs, f(x, y))
		}
	}
	slices.Sort(pairs)
	k := criticalU(len(xs), len(ys))
	x, _ := a.Summary(unit)
	y, _ := b.Summary(unit)
	return results.Summary{Median: f(x.Median, y.Median), Low: pairs[max(k, 0)], High: pairs[len(pairs)-1-max(k, 0)], Confident: k >= 0}
}

// criticalU returns the largest U at which n samples differ from m, or -1 if
// they are too few ever to differ.
func criticalU(n, m int) int {
	const tail = (1 - results.Confidence) / 2
	if max(n, m) > 25 { // where the exact distribution is slow, and nearly normal
		spread := math.Sqrt(float64(n*m) * float64(n+m+1) / 12)
		return max(int(math.Floor(float64(n*m)/2+spread*stats.StdNormal.InvCDF(tail)-0.5)), -1)
	}
	k := -1
	for (stats.UDist{N1: n, N2: m}).CDF(float64(k+1)) <= tail {
		k++
	}
	return k
}
