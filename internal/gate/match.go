package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// A measure is one unit of one benchmark, with what is needed to judge it.
type measure struct {
	Benchmark
	terms
	unit          string
	probe         *benchfmt.Result // what the policy's rules are matched against
	declaredExact bool
	before, after []float64
	pairs         int // in each round; 0 if the samples are not paired

	// A verdict, with its reason, that no number of samples could alter.
	settled Verdict
	reason  string
}

// A Survey says which benchmarks and units each side has.
type Survey struct {
	Results [2]*Results // by [Side]
	Notes   []string    // for the report
}

// evidence is all that a report is made from.
type evidence struct {
	measures []*measure
	problems []string
	notes    []string
}

// match lines up the measurements of the two sides under a policy.
func match(survey *Survey, policy Policy) evidence {
	before, after := survey.Results[Old], survey.Results[New]
	e := evidence{problems: problemsOf(before, after), notes: survey.Notes}
	for _, b := range union(before.order, after.order) {
		was, is := before.series[b], after.series[b]
		if b.isUnder(after.deleted) {
			is = nil
		}
		for _, unit := range union(was.unitNames(), is.unitNames()) {
			m := &measure{Benchmark: b, unit: unit, before: was.valuesOf(unit), after: is.valuesOf(unit)}
			m.probe = cmp.Or(was, is).probe(unit)
			m.terms = policy.termsFor(m.probe)
			m.better = cmp.Or(m.better, directionOf(unit, before, after))
			m.declaredExact = before.declaresExact(unit) && after.declaresExact(unit)
			m.settled, m.reason = m.settle(was, is)
			if m.settled == Added && b.isUnder(before.skipped) {
				m.settled, m.reason = Undecided, "the old side skipped it, so there is nothing to compare it with"
			}
			e.measures = append(e.measures, m)
		}
	}
	for _, b := range union(after.skipped, nil) {
		if b.isUnder(before.skipped) {
			e.notes = append(e.notes, b.Name+": skipped on both sides")
		}
	}
	e.accountForRules(policy)
	e.measures = slices.DeleteFunc(e.measures, func(m *measure) bool { return m.ignore })
	return e
}

func (m *measure) settle(was, is *series) (Verdict, string) {
	switch {
	case m.before == nil:
		return Added, ""
	case m.after == nil && m.retired:
		return Retired, ""
	case m.after == nil:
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

// valuesOf is nil only if s lacks the unit.
func (s *series) valuesOf(unit string) []float64 {
	if s == nil {
		return nil
	}
	return s.values[unit]
}

// probe returns a result that has only this unit, with its spelling in the
// file, so that ".unit:ns/op" matches as well as ".unit:sec/op".
func (s *series) probe(unit string) *benchfmt.Result {
	probe := withUnit(s.first, unit)
	for _, v := range s.first.Values {
		if v.Unit == unit && v.OrigUnit != "" {
			probe.Values[0] = v
		}
	}
	return probe
}

func withUnit(result *benchfmt.Result, unit string) *benchfmt.Result {
	result = result.Clone()
	result.Values = []benchfmt.Value{{Unit: unit, OrigUnit: strings.Replace(unit, timeUnit, "ns/op", 1)}}
	return result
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
