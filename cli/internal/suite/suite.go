// Package suite holds the named sets of benchmarks, and onesort's speed
// targets, as data.
package suite

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/workload"
)

// A Suite is cases to measure, and targets that follow from them.
type Suite struct {
	Entries []Entry
	Targets []Target
}

// A Case is one program on one workload.
type Case struct {
	Workload workload.Workload
	Program  string
}

// ID returns c's name in results.
func (c Case) ID() results.ID {
	return results.ID{Workload: "Sort/" + c.Workload.Name(), Program: workload.NameValue(c.Program)}
}

// An Entry is a case and its place in a suite.
type Entry struct {
	Case
	Budget   time.Duration // time to spend on its samples; 0 for no limit
	Headline bool
}

// A Target is a [results.Target] whose cases can still be scaled.
type Target struct {
	Name        string
	Measure     results.Measure
	Bound       float64
	Comparisons []Comparison
}

// A Comparison sets one case against others.
type Comparison struct {
	Subject Case
	Against []Case
}

func (t Target) cases() []Case {
	var cases []Case
	for _, c := range t.Comparisons {
		cases = append(append(cases, c.Subject), c.Against...)
	}
	return cases
}

// path says in words what t measures.
func (t Target) path() string {
	first := t.Comparisons[0].Subject
	if len(t.Comparisons) == 1 {
		return first.Program + ": " + first.Workload.Title()
	}
	var shapes []string
	for _, c := range t.Comparisons {
		shapes = append(shapes, c.Subject.Workload.Shape)
	}
	return first.Program + ": geometric mean of " + strings.Join(shapes, ", ")
}

// Stored returns t as results hold it.
func (t Target) Stored() results.Target {
	stored := results.Target{Name: t.Name, Path: t.path(), Measure: t.Measure, Bound: t.Bound}
	for _, c := range t.Comparisons {
		comparison := results.Comparison{Subject: c.Subject.ID()}
		for _, other := range c.Against {
			comparison.Against = append(comparison.Against, other.ID())
		}
		stored.Comparisons = append(stored.Comparisons, comparison)
	}
	return stored
}

// add adds those of the cases that s lacks, on the terms of model.
func (s *Suite) add(model Entry, cases ...Case) {
	for _, c := range cases {
		if !s.has(c) {
			model.Case = c
			s.Entries = append(s.Entries, model)
		}
	}
}

func (s Suite) has(c Case) bool {
	return slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.Case == c })
}

// on returns the cases of several programs on one workload.
func on(w workload.Workload, programs ...string) []Case {
	var cases []Case
	for _, program := range programs {
		cases = append(cases, Case{w, program})
	}
	return cases
}

// Scaled returns s with factor times the rows in each generated data set. The
// smallest sets, which are there to show start-up time, stay as they are.
func (s Suite) Scaled(factor float64) Suite {
	scale := func(c Case) Case {
		if rows := &c.Workload.Rows; *rows > tiny.Rows {
			*rows = max(int64(math.Round(float64(*rows)*factor)), tiny.Rows)
		}
		return c
	}
	var scaled Suite
	for _, e := range s.Entries {
		scaled.add(e, scale(e.Case))
	}
	for _, t := range s.Targets {
		comparisons := t.Comparisons
		t.Comparisons = nil
		for _, c := range comparisons {
			comparison := Comparison{Subject: scale(c.Subject)}
			for _, other := range c.Against {
				comparison.Against = append(comparison.Against, scale(other))
			}
			t.Comparisons = append(t.Comparisons, comparison)
		}
		scaled.Targets = append(scaled.Targets, t)
	}
	return scaled
}

// Matching returns the cases of s in whose names pattern is found.
func (s Suite) Matching(pattern *regexp.Regexp) Suite {
	s.Entries = slices.DeleteFunc(slices.Clone(s.Entries), func(e Entry) bool { return !pattern.MatchString(e.ID().String()) })
	return s
}

// ForTargets returns the named targets, and the cases of s that they need.
func (s Suite) ForTargets(names ...string) (Suite, error) {
	var known []string
	var chosen Suite
	var needed []Case
	for _, t := range s.Targets {
		known = append(known, t.Name)
		if slices.Contains(names, t.Name) {
			chosen.Targets, needed = append(chosen.Targets, t), append(needed, t.cases()...)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return Suite{}, fmt.Errorf("unknown target %q: choose from %v", name, slices.Compact(known))
		}
	}
	chosen.Entries = slices.DeleteFunc(slices.Clone(s.Entries), func(e Entry) bool { return !slices.Contains(needed, e.Case) })
	return chosen, nil
}

// With returns s with these programs too on each of its workloads.
func (s Suite) With(programs ...string) Suite {
	more := Suite{slices.Clone(s.Entries), s.Targets}
	for _, e := range s.Entries {
		more.add(e, on(e.Workload, programs...)...)
	}
	return more
}

// WithOnly returns s with these programs in place of its own.
func (s Suite) WithOnly(programs ...string) Suite {
	only := Suite{Targets: s.Targets}
	for _, e := range s.Entries {
		only.add(e, on(e.Workload, programs...)...)
	}
	return only
}

// Reachable returns the targets of s whose figures its cases can give.
func (s Suite) Reachable() []Target {
	unreachable := func(c Comparison) bool {
		return !s.has(c.Subject) || (len(c.Against) > 0 && !slices.ContainsFunc(c.Against, s.has))
	}
	return slices.DeleteFunc(slices.Clone(s.Targets), func(t Target) bool { return slices.ContainsFunc(t.Comparisons, unreachable) })
}

// Workloads returns each workload of s once.
func (s Suite) Workloads() []workload.Workload {
	var workloads []workload.Workload
	for _, e := range s.Entries {
		if !slices.Contains(workloads, e.Workload) {
			workloads = append(workloads, e.Workload)
		}
	}
	return workloads
}
