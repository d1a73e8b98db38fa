// Package suite says what "onesort bench" measures: workloads, the programs
// to run on them, and the targets that follow from their figures.
package suite

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/dataset"
)

// Copy is the program that only copies the input, which no sort can beat.
const Copy = "copy"

var errTooMany = fmt.Errorf("a run may have at most %d cases", results.MaxCases)

// A Suite is cases to measure, and targets that follow from them.
type Suite struct {
	Cases   []Case
	Targets []results.Target
}

// A Case is one program on one workload.
type Case struct {
	Workload Workload
	Program  string
	Budget   time.Duration // time to spend on its samples; 0 for no limit
	Samples  int           // if not 0, what an outside program gets, whatever the budget
	Headline bool

	unscaled string // its name at the suite's own row counts
}

// ID returns c's name in results.
func (c Case) ID() results.ID {
	return results.ID{Workload: c.Workload.Name(), Program: dataset.NameValue(c.Program)}
}

// Of returns the suite of some programs on some workloads.
func Of(workloads []Workload, programs ...string) (s Suite) {
	for _, w := range workloads {
		for _, program := range programs {
			c := Case{Workload: w, Program: program, Budget: 8 * time.Second}
			c.unscaled = c.ID().String()
			s.Cases = append(s.Cases, c)
		}
	}
	return s.distinct()
}

// Validate reports whether the results of s would fit in a file.
func (s Suite) Validate() error {
	if max(len(s.Cases), len(s.Targets)) > results.MaxCases {
		return errTooMany
	}
	return nil
}

// where returns s with only some of its cases.
func (s Suite) where(keep func(Case) bool) Suite {
	s.Cases = slices.DeleteFunc(slices.Clone(s.Cases), func(c Case) bool { return !keep(c) })
	return s
}

// distinct keeps the first case of each name.
func (s Suite) distinct() Suite {
	seen := map[results.ID]bool{}
	return s.where(func(c Case) bool {
		first := !seen[c.ID()]
		seen[c.ID()] = true
		return first
	})
}

// Matching returns the cases in whose names, before any scaling, pattern is found.
func (s Suite) Matching(pattern *regexp.Regexp) Suite {
	return s.where(func(c Case) bool { return pattern.MatchString(c.unscaled) })
}

// ForTargets returns the named targets, and the cases that they need.
func (s Suite) ForTargets(names ...string) (Suite, error) {
	var known []string
	for _, t := range s.Targets {
		known = append(known, t.Name)
	}
	for _, name := range names {
		if known == nil {
			return s, fmt.Errorf("this suite has no target %q; onesort's own are in its sources, for --suite results/suite.toml", name)
		} else if !slices.Contains(known, name) {
			return s, fmt.Errorf("unknown target %q: choose from %v", name, slices.Compact(known))
		}
	}
	s.Targets = slices.DeleteFunc(slices.Clone(s.Targets), func(t results.Target) bool { return !slices.Contains(names, t.Name) })
	var needed []results.ID
	for _, t := range s.Targets {
		for _, c := range t.Comparisons {
			needed = append(append(needed, c.Subject), c.Against...)
		}
	}
	return s.where(func(c Case) bool { return slices.Contains(needed, c.ID()) }), nil
}

// With returns s with these programs too on each of its workloads.
func (s Suite) With(programs ...string) Suite {
	s.Cases = slices.Concat(s.Cases, s.WithOnly(programs...).Cases)
	return s.distinct()
}

// WithOnly returns s with these programs in place of its own.
func (s Suite) WithOnly(programs ...string) Suite {
	only := Suite{Targets: s.Targets}
	for _, c := range s.Cases {
		for _, c.Program = range programs {
			only.Cases = append(only.Cases, c)
		}
	}
	return only.distinct()
}

// Reachable returns the targets of s whose figures its cases can give.
func (s Suite) Reachable() []results.Target {
	ids := map[results.ID]bool{}
	for _, c := range s.Cases {
		ids[c.ID()] = true
	}
	unreachable := func(c results.Comparison) bool {
		return !ids[c.Subject] || len(c.Against) > 0 && !slices.ContainsFunc(c.Against, func(id results.ID) bool { return ids[id] })
	}
	return slices.DeleteFunc(slices.Clone(s.Targets), func(t results.Target) bool { return slices.ContainsFunc(t.Comparisons, unreachable) })
}
