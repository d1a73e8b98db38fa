package gate

import (
	"fmt"
	"math"
)

const (
	// falseAlarmRate bounds the chance that an unchanged program fails,
	// over all comparisons and all looks at them.
	falseAlarmRate = 0.01

	// missRate bounds the chance that a change of twice the threshold passes,
	// over all looks. More comparisons only make a pass harder, since every one
	// must pass, so it is not divided among them.
	missRate = 0.025

	// minSamples is the fewest independent samples that say anything of noise.
	minSamples = 4
)

// A judge applies the gate's rule to one measure at a time.
type judge struct {
	falseAlarm, miss float64 // the chance of each error, in one comparison at one look
}

func newJudge(comparisons, looks int) judge {
	return judge{
		falseAlarm: falseAlarmRate / float64(comparisons*looks),
		miss:       missRate / float64(looks),
	}
}

// Compare judges results that were measured one side after the other.
func Compare(before, after *Results, policy Policy) *Report {
	e := match(&Survey{Results: [2]*Results{before, after}}, policy)
	return newReport(newJudge(e.comparisons, 1).all(e.measures), e)
}

func (j judge) all(measures []*measure) []Comparison {
	comparisons := make([]Comparison, len(measures))
	for i, m := range measures {
		comparisons[i] = j.one(m)
	}
	return comparisons
}

func (j judge) one(m *measure) Comparison {
	c := m.comparison()
	if m.settled != "" {
		return c
	}

	samples, noun := min(len(m.before), len(m.after)), "a side"
	if m.paired {
		noun = "layouts"
	}
	c.Exact = samples > 0 && isExact(m.before, m.unit) && isExact(m.after, m.unit) && (samples >= minSamples || m.declaredExact)

	var e estimate
	switch {
	case c.Exact:
		e = estimateExact(m.before, m.after)
	case samples < minSamples:
		c.Verdict, c.Reason = Undecided, fmt.Sprintf("too few samples: %d %s, where %d are needed", samples, noun, minSamples)
		return c
	case m.paired:
		e = estimatePaired(m.before, m.after, m.weights, scaleFor(m.before, m.after))
	default:
		e = estimateUnpaired(m.before, m.after)
	}

	// Each end of the interval is at the confidence of the decision that it makes.
	lowRisk, highRisk := j.falseAlarm, j.miss
	switch m.better {
	case higher:
		lowRisk, highRisk = j.miss, j.falseAlarm
	case unknownDirection:
		lowRisk = j.miss
	}
	c.Change, c.Low, c.High = Number(e.change()), Number(e.bound(lowRisk)), Number(e.bound(1-highRisk))
	c.Verdict, c.Reason = decide(c, m.better)
	if c.Verdict == Undecided && j.isNegligible(m) {
		c.Verdict, c.Reason = Pass, ""
	}
	if c.Verdict == Pass && j.improved(e, m) {
		c.Verdict = Improvement
	}
	return c
}

// decide reads the verdict off a comparison's interval.
func decide(c Comparison, better direction) (Verdict, string) {
	// From here on, more is worse.
	harm, least, most := float64(c.Change), float64(c.Low), float64(c.High)
	switch better {
	case higher:
		harm, least, most = -harm, -most, -least
	case unknownDirection:
		harm, most = math.Abs(harm), max(most, -least)
	}

	threshold := float64(c.Threshold)
	switch {
	case harm <= threshold && most <= 2*threshold:
		return Pass, ""
	case better == unknownDirection:
		return Undecided, fmt.Sprintf(`%s may have changed, and which way is better is unknown; set "better" in the policy`, c.Unit)
	case harm > threshold && least > 0:
		return Regression, ""
	case most > 2*threshold:
		return Undecided, fmt.Sprintf("too noisy to rule out that it is %v worse", 2*c.Threshold)
	}
	return Undecided, fmt.Sprintf("seems more than %v worse, but too noisy to prove it", c.Threshold)
}

// negligible are the rises that a noisy count may hide and still pass: in one
// iteration, or in a whole sample. The runtime allocates for goroutines, threads
// and pools at moments of its own, and no percentage can allow for that.
var negligible = map[string]struct{ iteration, sample float64 }{"B/op": {16, 4096}, "allocs/op": {0.5, 8}}

func (j judge) isNegligible(m *measure) bool {
	limit, ok := negligible[m.unit]
	if !ok || m.iterations == 0 {
		return false
	}
	rise := estimatePaired(m.before, m.after, m.weights, scale{linear: true, origin: 1}).bound(1 - j.miss)
	return rise < limit.iteration || rise*float64(m.iterations) < limit.sample
}

// layoutsNeeded estimates the number of layouts after which m will be decided.
func (j judge) layoutsNeeded(m *measure) int {
	n, c := len(m.weights), j.one(m)
	if n < looks[0] || c.Verdict != Undecided || m.settled != "" {
		return max(n, looks[0])
	}
	// A verdict needs the estimate to be about this many standard errors from
	// zero or from twice the threshold, whichever is further away.
	const standardErrors = 3.5
	change := float64(c.Change) * -float64(m.better)
	room := max(change, 2*float64(m.threshold)-change, 1e-6)
	factor := standardErrors * estimatePaired(m.before, m.after, m.weights, scaleFor(m.before, m.after)).relativeError() / room
	if !finite(factor) {
		return maxLayouts
	}
	return int(min(max(factor*factor, 1.4)*float64(n), maxLayouts))
}

// improved asks as much proof of an improvement as of a regression.
func (j judge) improved(e estimate, m *measure) bool {
	switch m.better {
	case lower:
		return -e.change() > float64(m.threshold) && e.bound(1-j.falseAlarm) < 0
	case higher:
		return e.change() > float64(m.threshold) && e.bound(j.falseAlarm) > 0
	}
	return false
}
