package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Selection picks benchmarks by name. The zero value picks them all.
type Selection struct{ levels []*regexp.Regexp }

// ParseSelection reads a pattern as go test -bench does: each part between
// slashes must match that part of a name.
func ParseSelection(pattern string) (Selection, error) {
	var s Selection
	for level := range strings.SplitSeq(pattern, "/") {
		re, err := regexp.Compile(level)
		if err != nil {
			return Selection{}, fmt.Errorf("benchmark pattern %q: %w", pattern, err)
		}
		s.levels = append(s.levels, re)
	}
	return s, nil
}

// Has reports whether the selection picks b.
func (s Selection) Has(b Benchmark) bool {
	stem, _ := b.SplitName()
	return s.matches("Benchmark"+stem) || s.matches("Benchmark"+b.Name)
}

func (s Selection) matches(name string) bool {
	parts := strings.Split(name, "/")
	for i, level := range s.levels {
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
