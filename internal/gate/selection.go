package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Selection picks benchmarks by name. The zero value picks all.
type Selection struct {
	patterns     []string
	alternatives [][]*regexp.Regexp // each has an expression for each level of a name
}

// ParseSelection reads a pattern as go test -bench does. Outside brackets, "|"
// parts alternatives, and "/" parts the expressions for the levels of a name.
func ParseSelection(pattern string) (Selection, error) {
	s := Selection{patterns: splitOutsideBrackets(pattern, '|')}
	for _, alternative := range s.patterns {
		var levels []*regexp.Regexp
		for _, level := range splitOutsideBrackets(alternative, '/') {
			re, err := regexp.Compile(level)
			if err != nil {
				return Selection{}, fmt.Errorf("benchmark pattern %q: %w", pattern, err)
			}
			levels = append(levels, re)
		}
		s.alternatives = append(s.alternatives, levels)
	}
	return s, nil
}

func splitOutsideBrackets(pattern string, separator byte) []string {
	var parts []string
	start, depth := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}

// Has reports whether the selection picks b.
func (s Selection) Has(b Benchmark) bool {
	stem, _ := b.SplitName()
	return len(s.alternatives) == 0 || slices.ContainsFunc(s.alternatives, func(levels []*regexp.Regexp) bool {
		return matchLevels(levels, stem) || matchLevels(levels, b.Name)
	})
}

// HasFunction reports whether the selection may pick anything of a benchmark
// function, named as in a [Benchmark].
func (s Selection) HasFunction(name string) bool {
	return len(s.alternatives) == 0 || slices.ContainsFunc(s.alternatives, func(levels []*regexp.Regexp) bool { return matchLevels(levels[:1], name) })
}

// String returns the pattern, for go test -bench.
func (s Selection) String() string { return cmp.Or(strings.Join(s.patterns, "|"), ".") }

func matchLevels(levels []*regexp.Regexp, name string) bool {
	parts := strings.Split("Benchmark"+name, "/")
	for i, level := range levels {
		if i >= len(parts) || !level.MatchString(parts[i]) {
			return false
		}
	}
	return true
}

// Select drops the benchmarks that s does not pick.
func (r *Results) Select(s Selection) {
	r.order = slices.DeleteFunc(r.order, func(b Benchmark) bool { return !s.Has(b) })
}

// SplitName cuts off a final "-8". That is GOMAXPROCS, unless GOMAXPROCS was 1
// and it belongs to the name.
func (b Benchmark) SplitName() (stem, suffix string) {
	if stem, ok := strings.CutSuffix(strings.TrimRight(b.Name, "0123456789"), "-"); ok {
		return stem, b.Name[len(stem):]
	}
	return b.Name, ""
}

// isUnder reports whether b is one of parents, or a sub-benchmark of one.
func (b Benchmark) isUnder(parents []Benchmark) bool {
	stem, _ := b.SplitName()
	return slices.ContainsFunc(parents, func(parent Benchmark) bool {
		return parent.Package == b.Package && (parent.Name == stem || strings.HasPrefix(b.Name+"/", parent.Name+"/"))
	})
}
