package gate

import (
	"cmp"
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

const (
	// trimShare of the values at each end count as if they were the nearest
	// value kept, so that a rare stall does not hide everything else.
	trimShare = 0.1

	// A file's samples are cut into at most this many stretches of time.
	maxStretches = 10

	// driftShare of the spread between a file's stretches is assumed to be
	// drift that they all have in common, and that averaging does not remove.
	driftShare = 0.5
)

// An estimate is a shift from the old side to the new one, and its uncertainty.
type estimate struct {
	shift   float64
	stderr  float64
	freedom float64 // degrees of freedom of stderr
	scale   scale
}

// change returns the estimate as new/old - 1.
func (e estimate) change() float64 { return e.scale.change(e.shift) }

// relativeError returns the standard error as a change.
func (e estimate) relativeError() float64 { return e.scale.change(e.stderr) }

// bound returns the change that the true one is below with the given chance.
func (e estimate) bound(chance float64) float64 {
	if e.stderr == 0 {
		return e.change()
	}
	return e.scale.change(e.shift + e.stderr*stats.InvCDF(stats.TDist{V: e.freedom})(chance))
}

// A scale is where shifts are measured. Noise in timings multiplies, so they
// are compared as logarithms. Values that reach zero are compared as they are.
type scale struct {
	linear bool
	origin float64 // the size of the old side, if linear
}

func scaleFor(before, after []float64) scale {
	return scale{
		linear: min(slices.Min(before), slices.Min(after)) <= 0,
		origin: math.Abs(median(before)),
	}
}

func (s scale) of(values []float64) []float64 {
	scaled := slices.Clone(values)
	if !s.linear {
		for i, v := range scaled {
			scaled[i] = math.Log(v)
		}
	}
	return scaled
}

func (s scale) change(shift float64) float64 {
	switch {
	case shift == 0:
		return 0
	case s.linear:
		return shift / s.origin // infinite from an origin of zero
	}
	return math.Expm1(shift)
}

// estimateExact compares values that have no noise.
func estimateExact(before, after []float64) estimate {
	was := median(before)
	return estimate{shift: median(after) - was, scale: scale{linear: true, origin: math.Abs(was)}}
}

// estimatePaired compares values that were taken in pairs, one pair for each
// layout. This is Tukey and McLaughlin's trimmed t-test, with weights.
func estimatePaired(before, after, weights []float64, scale scale) estimate {
	shifts := scale.of(after)
	for i, was := range scale.of(before) {
		shifts[i] -= was
	}
	t := trim(shifts, weights)
	return estimate{shift: t.mean, stderr: math.Sqrt(t.variance), freedom: t.freedom, scale: scale}
}

// estimateUnpaired compares samples that were taken one side after the other.
// This is Yuen's trimmed form of Welch's t-test, with an allowance for drift.
func estimateUnpaired(before, after []float64) estimate {
	scale := scaleFor(before, after)
	a, b := trimWithDrift(scale.of(before)), trimWithDrift(scale.of(after))
	va, vb := a.variance, b.variance
	return estimate{
		shift:   b.mean - a.mean,
		stderr:  math.Sqrt(va + vb),
		freedom: (va + vb) * (va + vb) / (va*va/a.freedom + vb*vb/b.freedom),
		scale:   scale,
	}
}

// trimWithDrift counts each stretch of consecutive values once, since
// neighbours share the state of the machine.
func trimWithDrift(values []float64) trimmed {
	stretches := make([]float64, min(len(values), maxStretches))
	for i := range stretches {
		stretches[i] = median(values[i*len(values)/len(stretches) : (i+1)*len(values)/len(stretches)])
	}
	t := trim(stretches, slices.Repeat([]float64{1}, len(stretches)))
	t.variance *= 1 + driftShare*driftShare*float64(len(stretches))
	return t
}

// A trimmed mean, with the variance of that mean.
type trimmed struct{ mean, variance, freedom float64 }

// trim takes the variance from the values' own scatter (the sandwich estimate),
// so it holds even if the weights are wrong. Unequal weights leave fewer degrees
// of freedom (Kish's effective sample size).
func trim(values, weights []float64) trimmed {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	cut := int(trimShare * float64(len(order)))
	kept := order[cut : len(order)-cut]
	lowest, highest := values[kept[0]], values[kept[len(kept)-1]]

	var total, squares, offset float64
	for _, i := range kept {
		total, squares, offset = total+weights[i], squares+weights[i]*weights[i], offset+weights[i]*(values[i]-lowest)
	}
	mean, size := lowest+offset/total, total*total/squares
	var variance float64
	for i, value := range values {
		residual := weights[i] / total * (min(max(value, lowest), highest) - mean)
		variance += residual * residual
	}
	return trimmed{mean: mean, variance: variance * size / (size - 1), freedom: size - 1}
}

// median is NaN if there are no values.
func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// lowerQuartile is one of values, and the least if there are under four.
func lowerQuartile(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/4]
}

// isExact reports whether values have no noise. Go rounds allocations down to a
// whole number, so there up to a quarter may be one away from the rest.
func isExact(values []float64, unit string) bool {
	usual, strays := median(values), 0
	for _, v := range values {
		if v == usual {
			continue
		}
		if strays++; math.Abs(v-usual) != 1 || !isCount(unit) {
			return false
		}
	}
	return 4*strays <= len(values)
}

func isCount(unit string) bool { return unit == "allocs/op" || unit == "B/op" }
