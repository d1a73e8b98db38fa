package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dgryski/go-farm"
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

// Within returns the pattern for what s picks of one benchmark function.
func (s Selection) Within(function string) string {
	exact := "^Benchmark" + regexp.QuoteMeta(function) + "$"
	var patterns []string
	for i, levels := range s.alternatives {
		if matchLevels(levels[:1], function) {
			patterns = append(patterns, strings.Join(append([]string{exact}, splitOutsideBrackets(s.patterns[i], '/')[1:]...), "/"))
		}
	}
	return cmp.Or(strings.Join(patterns, "|"), exact)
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

// SelectionOf picks the given benchmarks, in any package.
func SelectionOf(benchmarks ...Benchmark) Selection {
	var patterns []string
	for _, b := range benchmarks {
		stem, suffix := b.SplitName()
		patterns = append(patterns, "^Benchmark"+strings.ReplaceAll(regexp.QuoteMeta(stem), "/", "$/^")+"("+suffix+")?$")
	}
	s, _ := ParseSelection(strings.Join(patterns, "|")) // quoted names always compile
	return s
}

// Unmatched returns the alternatives of the pattern that found reports false for.
func (s Selection) Unmatched(found func(Selection) bool) (patterns []string) {
	for i, pattern := range s.patterns {
		if pattern != "" && !found(Selection{alternatives: s.alternatives[i : i+1]}) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// A Shard is one of several shares of the benchmarks. The zero value has all.
type Shard struct{ Index, Count uint32 }

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Set parses "2/4".
func (s *Shard) Set(text string) error {
	if _, err := fmt.Sscanf(text, "%d/%d", &s.Index, &s.Count); err != nil || s.String() != text || s.Index < 1 || s.Index > s.Count {
		return fmt.Errorf("%q is not a share such as 2/4; the first is 1", text)
	}
	return nil
}

// Type names the value in a command's help.
func (*Shard) Type() string { return "I/N" }

var processorSuffixes = lazyRegexp(`(-\d+)+$`)

// Has reports whether b is in the shard. That depends on b's name alone, and not
// on the number of processors in it, so machines that differ still agree.
func (s Shard) Has(b Benchmark) bool {
	if s.Count <= 1 {
		return true
	}
	return farm.Fingerprint32([]byte(b.Package+" "+processorSuffixes().ReplaceAllString(b.Name, "")))%s.Count == s.Index-1
}

// withFunction returns b as it would be named under another benchmark function.
func (b Benchmark) withFunction(function string) Benchmark {
	if end := strings.IndexAny(b.Name, "/-"); end >= 0 {
		function += b.Name[end:]
	}
	return Benchmark{b.Package, function}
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
