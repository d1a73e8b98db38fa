package gate

import (
	"cmp"
	"errors"
	"fmt"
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

// A Policy says how much worse each measurement may get.
type Policy struct {
	Threshold Threshold // where no rule gives one
	rules     []rule
}

type rule struct {
	Match     string     `toml:"match"`
	Threshold *Threshold `toml:"threshold"`
	Better    direction  `toml:"better"`
	Ignore    *bool      `toml:"ignore"`
	Retired   *bool      `toml:"retired"`

	filter *benchproc.Filter
}

// ReadPolicy reads a policy from a TOML file.
func ReadPolicy(path string) (Policy, error) {
	file := struct {
		Version   int       `toml:"version"`
		Threshold Threshold `toml:"threshold"`
		Rules     []rule    `toml:"rule"`
	}{Version: 1, Threshold: DefaultThreshold}

	metadata, err := toml.DecodeFile(path, &file)
	switch {
	case err != nil:
		return Policy{}, fmt.Errorf("policy %s: %w", path, err)
	case file.Version != 1:
		return Policy{}, fmt.Errorf("policy %s: it is version %d, and this release reads version 1", path, file.Version)
	case len(metadata.Undecoded()) > 0:
		return Policy{}, fmt.Errorf("policy %s: unknown key %q; a [[rule]] takes match, threshold, better, ignore and retired",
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
	r.filter, err = benchproc.NewFilter(r.Match)
	return err
}

// The terms are what a policy says of one unit of one benchmark.
type terms struct {
	threshold Threshold
	better    direction
	ignore    bool
	retired   bool
}

// termsFor applies the matching rules in order, so the last has the last word.
func (p Policy) termsFor(s *series, unit string) terms {
	// Only this unit, with its spelling in the file, so that ".unit:ns/op" matches.
	probe := s.first.Clone()
	probe.Values = []benchfmt.Value{{Unit: unit, OrigUnit: strings.Replace(unit, "sec/op", "ns/op", 1)}}
	for _, v := range s.first.Values {
		if v.Unit == unit && v.OrigUnit != "" {
			probe.Values[0] = v
		}
	}

	t := terms{threshold: p.Threshold}
	for _, r := range p.rules {
		if match, _ := r.filter.Match(probe); match.Any() { // an error only explains a mismatch
			t.threshold = *cmp.Or(r.Threshold, &t.threshold)
			t.better = cmp.Or(r.Better, t.better)
			t.ignore = *cmp.Or(r.Ignore, &t.ignore)
			t.retired = *cmp.Or(r.Retired, &t.retired)
		}
	}
	return t
}
