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

	// If the gate took the samples itself, there is one a side for each layout.
	paired     bool
	weights    []float64
	method     string
	iterations int // the most in any sample

	// A verdict, with its reason, that no number of samples could alter.
	settled Verdict
	reason  string
}

type measureKey struct {
	Benchmark
	unit string
}

// evidence is all that a report is made from.
type evidence struct {
	measures    []*measure
	comparisons int // how many need statistics, in all shards together
	otherShards int // how many of those are left to other shards

	problems, notes, unchanged []string
}

// match lines up the measurements of the two sides under a policy.
func match(survey *Survey, policy Policy) evidence {
	before, after := survey.Results[Old], survey.Results[New]
	e := evidence{problems: union(before.Problems, after.Problems), notes: survey.Notes, unchanged: survey.Unchanged}
	for _, pair := range lineUp(before, after, policy) {
		b, was, is := pair.Benchmark, pair.was, pair.is
		for _, unit := range union(was.unitNames(), is.unitNames()) {
			m := &measure{Benchmark: b, unit: unit, before: was.valuesOf(unit), after: is.valuesOf(unit)}
			m.probe = cmp.Or(was, is).probe(unit)
			m.terms = policy.termsFor(b, m.probe)
			m.better = cmp.Or(m.better, directionOf(unit, before, after))
			m.declaredExact = before.declaresExact(unit) && after.declaresExact(unit)
			m.settled, m.reason = m.settle(was, is)
			if was == nil || is == nil {
				m.explainAbsence(survey.Results, map[bool]Side{true: Old, false: New}[was == nil])
			}
			e.measures = append(e.measures, m)
		}
	}
	e.accountForSelection(survey.Results, policy.Selection)
	e.accountForRules(policy)

	e.measures = slices.DeleteFunc(e.measures, func(m *measure) bool { return m.ignore })
	e.comparisons = len(unsettled(e.measures))
	e.measures = slices.DeleteFunc(e.measures, func(m *measure) bool { return !policy.Shard.Has(m.Benchmark) })
	if e.otherShards = e.comparisons - len(unsettled(e.measures)); policy.Shard.Count > 1 {
		e.notes = append(e.notes, fmt.Sprintf("this is shard %v; %s left to the others", &policy.Shard, plural(e.otherShards, "comparison")))
	}
	return e
}

// A counterparts is one benchmark on both sides. A side that lacks it has nil.
type counterparts struct {
	Benchmark
	was, is *series
}

// lineUp pairs the selected benchmarks by name, or as the policy renames them.
func lineUp(before, after *Results, policy Policy) []counterparts {
	var pairs []counterparts
	taken := map[Benchmark]bool{}
	for _, b := range union(before.order, after.order) {
		pair := counterparts{b, before.series[b], after.series[b]}
		if selected := cmp.Or(pair.was, pair.is).listed || policy.Selection.Has(b); !selected || taken[b] {
			continue
		}
		if b.isUnder(after.deleted) {
			pair.is = nil
		}
		if pair.is == nil && pair.was != nil {
			function := Benchmark{b.Package, policy.termsFor(b, pair.was.probe(timeUnit)).renamed}
			successor := b.withFunction(function.Name)
			switch {
			case !slices.ContainsFunc(after.order, func(b Benchmark) bool { return b.isUnder([]Benchmark{function}) }):
			case pair.was.listed: // both sides ran it under its new name, or neither needed to
				continue
			case before.series[successor] == nil: // or else both sides ran it under its old name
				pair.is, taken[successor], taken[function] = cmp.Or(after.series[b], after.series[successor]), true, true
			}
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// explainAbsence tells a benchmark that failed or skipped from one that a side
// does not have.
func (m *measure) explainAbsence(results [2]*Results, side Side) {
	switch {
	case m.isUnder(results[side].failed):
		m.settled, m.reason = Undecided, fmt.Sprintf("the %v side failed before it gave a result", side)
	case m.isUnder(results[side].skipped) && m.settled != Retired:
		m.settled, m.reason = Undecided, fmt.Sprintf("the %v side skipped it, so there is nothing to compare", side)
	}
}

// accountForSelection checks that what was asked for is there.
func (e *evidence) accountForSelection(results [2]*Results, selection Selection) {
	for _, b := range union(results[New].skipped, nil) {
		if b.isUnder(results[Old].skipped) && selection.HasFunction(b.Name) {
			e.notes = append(e.notes, b.Name+": skipped on both sides")
		}
	}
	if len(e.unchanged) > 0 {
		return // the names of their sub-benchmarks are not known
	}
	for side, r := range results {
		if len(r.order) == 0 {
			e.problems = append(e.problems, fmt.Sprintf("the %v side is empty: it has no benchmark results", Side(side)))
		}
	}
	all := slices.Concat(results[Old].order, results[New].order, results[New].skipped)
	for _, pattern := range selection.Unmatched(func(one Selection) bool { return len(all) == 0 || slices.ContainsFunc(all, one.Has) }) {
		e.problems = append(e.problems, fmt.Sprintf("no benchmark matches %q", pattern))
	}
}

func (m *measure) settle(was, is *series) (Verdict, string) {
	switch {
	case m.before == nil:
		return Added, ""
	case m.after == nil && m.retired:
		return Retired, ""
	case m.after == nil:
		return Undecided, "gone from the new side; if that is intended, retire or rename it in the policy"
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
		Verdict: m.settled, Reason: m.reason, Method: m.method,
	}
}

// unsettled returns the measures that samples must decide.
func unsettled(measures []*measure) []*measure {
	return slices.DeleteFunc(slices.Clone(measures), func(m *measure) bool { return m.settled != "" })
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
