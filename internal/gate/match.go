package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A measure is one unit of one benchmark, with what is needed to judge it.
type measure struct {
	Benchmark
	terms
	unit          string
	declaredExact bool
	before, after []float64
	pairs         int // in each round; 0 if the samples are not paired

	// A verdict, with its reason, that no number of samples could alter.
	settled Verdict
	reason  string
}

// match lines up the measurements of the two sides under a policy.
func match(before, after *Results, policy Policy) []*measure {
	var measures []*measure
	for _, b := range union(before.order, after.order) {
		was, is := before.series[b], after.series[b]
		for _, unit := range union(was.unitNames(), is.unitNames()) {
			m := &measure{
				Benchmark: b,
				unit:      unit,
				terms:     policy.termsFor(cmp.Or(was, is), unit),
				before:    before.Values(b, unit),
				after:     after.Values(b, unit),
			}
			if m.ignore {
				continue
			}
			m.better = cmp.Or(m.better, directionOf(unit, before, after))
			m.declaredExact = before.declaresExact(unit) && after.declaresExact(unit)
			m.settled, m.reason = m.settle(was, is)
			measures = append(measures, m)
		}
	}
	return measures
}

func (m *measure) settle(was, is *series) (Verdict, string) {
	switch {
	case len(m.before) == 0:
		return Added, ""
	case len(m.after) == 0 && m.retired:
		return Retired, ""
	case len(m.after) == 0:
		return Undecided, "gone from the new side; if that is intended, retire it in the policy"
	}
	for _, key := range conditionKeys {
		// Each side may hold several values, if it was pieced together.
		if values := union(was.conditions[key], is.conditions[key]); len(values) > 1 {
			return Undecided, fmt.Sprintf("measured with a different %s: %s", key, quoteAll(values))
		}
	}
	return "", ""
}

// comparison returns what can be said of m without statistics.
func (m *measure) comparison() Comparison {
	unknown := Number(math.NaN())
	return Comparison{
		Benchmark: m.Benchmark, Unit: m.unit, Threshold: m.threshold,
		Old: Number(median(m.before)), OldSamples: len(m.before),
		New: Number(median(m.after)), NewSamples: len(m.after),
		Change: unknown, Low: unknown, High: unknown,
		Verdict: m.settled, Reason: m.reason,
	}
}

// unsettled returns the measures that samples must decide.
func unsettled(measures []*measure) []*measure {
	return slices.DeleteFunc(slices.Clone(measures), func(m *measure) bool { return m.settled != "" })
}

// problemsOf lists the faults of both sides, emptiness included.
func problemsOf(before, after *Results) []string {
	problems := union(before.Problems, after.Problems)
	for side, r := range []*Results{Old: before, New: after} {
		if len(r.order) == 0 {
			problems = append(problems, fmt.Sprintf("the %v side is empty: it has no benchmark results", Side(side)))
		}
	}
	return problems
}

func (r *Results) declaresExact(unit string) bool {
	assume := r.units.Get(unit, "assume")
	return assume != nil && assume.Value == "exact"
}

func (s *series) unitNames() []string {
	if s == nil {
		return nil
	}
	return s.units
}

// union returns the distinct elements of a and then b.
func union[T comparable](a, b []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Concat(a, b), func(x T) bool {
		repeated := seen[x]
		seen[x] = true
		return repeated
	})
}

func quoteAll(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = fmt.Sprintf("%q", value)
	}
	return strings.Join(quoted, " and ")
}
