package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchproc"
)

// A Threshold is the largest change for the worse that is tolerated, as a
// fraction of the old value. It is written as a percentage, "5%".
type Threshold float64

// DefaultThreshold applies where nothing else is said.
const DefaultThreshold Threshold = 0.05

func (t Threshold) String() string { return fmt.Sprintf("%.4g%%", 100*float64(t)) }

// Set parses a percentage. The % is required, since 0.05 could mean two things.
func (t *Threshold) Set(text string) error {
	digits, isPercent := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if !isPercent || err != nil || percent < 0 || !finite(percent) {
		return fmt.Errorf("%q is not a percentage such as 5%%", text)
	}
	*t = Threshold(percent / 100)
	return nil
}

// Type names the value in a command's help.
func (*Threshold) Type() string { return "percent" }

// UnmarshalTOML implements [toml.Unmarshaler].
func (t *Threshold) UnmarshalTOML(value any) error { return t.Set(fmt.Sprint(value)) }

// A Policy says which measurements are judged, and how much worse each may get.
type Policy struct {
	Threshold Threshold // where no rule gives one
	Selection Selection
	Shard     Shard

	rules []rule
	only  map[measureKey]Threshold // if not nil, it overrides the rules' thresholds
}

type rule struct {
	Match     string     `toml:"match"`
	Threshold *Threshold `toml:"threshold"`
	Better    direction  `toml:"better"`
	Ignore    *bool      `toml:"ignore"`
	Retired   *bool      `toml:"retired"`
	Renamed   string     `toml:"renamed"`

	filter *benchproc.Filter
}

// ReadPolicy reads a policy from a TOML file.
func ReadPolicy(path string) (Policy, error) {
	file := struct {
		Version   int       `toml:"version"`
		Threshold Threshold `toml:"threshold"`
		Rules     []rule    `toml:"rule"`
	}{Version: 1, Threshold: DefaultThreshold}

	text, err := readAtMost(path, maxPolicyMiB)
	if err != nil {
		return Policy{}, fmt.Errorf("policy: %w", err)
	}
	metadata, err := toml.Decode(string(text), &file)
	switch {
	case err != nil:
		return Policy{}, fmt.Errorf("policy %s: %w", path, err)
	case file.Version != 1:
		return Policy{}, fmt.Errorf("policy %s: it is version %d, and this release reads version 1", path, file.Version)
	case len(metadata.Undecoded()) > 0:
		return Policy{}, fmt.Errorf("policy %s: unknown key %q; a [[rule]] takes match, threshold, better, ignore, retired and renamed",
			path, metadata.Undecoded()[0].String())
	}
	for i := range file.Rules {
		if err := file.Rules[i].compile(); err != nil {
			return Policy{}, fmt.Errorf("policy %s: rule %d: %w", path, i+1, err)
		}
	}
	return Policy{Threshold: file.Threshold, rules: file.Rules}, nil
}

func (r *rule) compile() (err error) {
	if r.Match == "" {
		return errors.New(`match is missing; "*" matches everything`)
	}
	if strings.ContainsAny(r.Renamed, "/ ") {
		return errors.New("renamed is the new name of a benchmark function, without any sub-benchmark")
	}
	r.filter, err = benchproc.NewFilter(r.Match)
	return err
}

// The terms are what a policy says of one unit of one benchmark.
type terms struct {
	threshold Threshold
	better    direction
	ignore    bool
	retired   bool
	renamed   string // the benchmark function's new name
}

// termsFor applies the matching rules in order, so the last has the last word.
func (p Policy) termsFor(b Benchmark, probe *benchfmt.Result) terms {
	t := terms{threshold: p.Threshold}
	for _, r := range p.rules {
		if matches(r.filter, probe) {
			t.threshold = *cmp.Or(r.Threshold, &t.threshold)
			t.better = cmp.Or(r.Better, t.better)
			t.ignore = *cmp.Or(r.Ignore, &t.ignore)
			t.retired = *cmp.Or(r.Retired, &t.retired)
			t.renamed = cmp.Or(strings.TrimPrefix(r.Renamed, "Benchmark"), t.renamed)
		}
	}
	if p.only != nil {
		threshold, wanted := p.only[measureKey{b, probe.Values[0].Unit}]
		t.threshold, t.ignore = threshold, !wanted
	}
	return t
}

func matches(filter *benchproc.Filter, probe *benchfmt.Result) bool {
	match, _ := filter.Match(probe) // an error only explains a mismatch
	return match.Any()
}

// accountForRules finds the rules that had no effect. One that limits a unit
// which nobody measured is a problem, since the limit was never checked.
func (e *evidence) accountForRules(policy Policy) {
	if policy.only != nil || len(e.unchanged) > 0 {
		return // a rule may be meant for benchmarks that were not run
	}
	compared := slices.DeleteFunc(slices.Clone(e.measures), func(m *measure) bool { return m.before == nil })
	for i, r := range policy.rules {
		if unit := r.unmeasuredUnit(compared); unit != "" {
			e.problems = append(e.problems, fmt.Sprintf(
				"policy rule %d sets a threshold on %s, which was not measured (go test needs -benchmem for allocations)", i+1, unit))
		} else if !slices.ContainsFunc(e.measures, func(m *measure) bool { return matches(r.filter, m.probe) }) {
			e.notes = append(e.notes, fmt.Sprintf("policy rule %d matches nothing: %s", i+1, r.Match))
		}
	}
}

// unmeasuredUnit returns a unit that r sets a threshold on, and that none of
// the benchmarks has, or none of those which r selects.
func (r rule) unmeasuredUnit(measures []*measure) string {
	if r.Threshold == nil || len(measures) == 0 {
		return ""
	}
	units := unitsIn(r.Match)
	for _, unit := range units {
		filter, err := benchproc.NewFilter(".unit:" + unit)
		if err != nil || (len(units) > 1 && strings.HasSuffix(unit, "B/s")) { // B/s only restates a time
			continue
		}
		var anyHasIt, anySelected, selectedHasIt bool
		for _, m := range measures {
			hasIt := matches(filter, m.probe)
			anyHasIt = anyHasIt || hasIt
			anySelected = anySelected || matches(r.filter, withUnit(m.probe, strings.Trim(unit, `"`)))
			selectedHasIt = selectedHasIt || (hasIt && matches(r.filter, m.probe))
		}
		if !anyHasIt || (anySelected && !selectedHasIt) {
			return unit
		}
	}
	return ""
}

// A value in a filter is quoted, a regular expression, or a bare word.
const filterValue = `"(?:\\.|[^"])*"|/[^/]*/|[^\s()]+`

var (
	unitTerm  = lazyRegexp(`(?:^|[^-])\.unit:\s*(\((?:\s|` + filterValue + `)*\)|` + filterValue + `)`)
	unitValue = lazyRegexp(filterValue)
)

// unitsIn returns the values of a filter's ".unit:" terms. Package benchproc
// does not export its syntax tree.
func unitsIn(filter string) []string {
	var units []string
	for _, term := range unitTerm().FindAllStringSubmatch(filter, -1) {
		units = append(units, unitValue().FindAllString(term[1], -1)...)
	}
	return slices.DeleteFunc(units, func(word string) bool { return word == "OR" })
}
