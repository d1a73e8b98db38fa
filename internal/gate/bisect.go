package gate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Commit is one point in the history between the two sides.
type Commit struct {
	ID      string `json:"commit"` // "" for the uncommitted edits
	Subject string `json:"subject"`
}

// A Step is the part of one regression that came in between two commits.
type Step struct {
	Commit         // the last commit of the step
	After   string `json:"after"`   // the commit before its first
	Commits int    `json:"commits"` // more than one if no single commit is proven to be the cause

	Benchmark
	Unit    string  `json:"unit"`
	Change  Number  `json:"change"`
	Share   Number  `json:"share"`   // of the whole regression, as a fraction
	Verdict Verdict `json:"verdict"` // Regression, or Undecided: then nothing is blamed
	Reason  string  `json:"reason,omitempty"`
}

// A BuildError says that one side does not compile.
type BuildError struct {
	Side Side
	Err  error
}

func (e *BuildError) Error() string { return fmt.Sprintf("building the %v side: %v", e.Side, e.Err) }
func (e *BuildError) Unwrap() error { return e.Err }

// A StepFunc runs the gate between two commits.
type StepFunc func(ctx context.Context, from, to Commit, policy Policy) (*Report, error)

// Bisect finds the steps of history, which begins with the base, at which r's
// regressions arose. A slowdown may be the sum of several, so it searches every
// part that regresses, and not only the first.
func (r *Report) Bisect(ctx context.Context, history []Commit, policy Policy, run StepFunc) error {
	b := &bisection{report: r, history: history, policy: policy, run: run, broken: map[int]bool{}}
	return b.search(ctx, 0, len(history)-1, r.Regressions())
}

type bisection struct {
	report  *Report
	history []Commit
	policy  Policy
	run     StepFunc
	broken  map[int]bool // commits that do not build
}

// search explains the regressions that are proven between two commits.
func (b *bisection) search(ctx context.Context, from, to int, regressions []Comparison) error {
	if len(regressions) == 0 {
		return nil
	}
	first := len(b.report.Steps)
	for start := from; start < to; {
		end := b.endOfPart(from, start, to)
		if start == from && end == to {
			break // it cannot be divided
		}
		report, err := b.run(ctx, b.history[start], b.history[end], b.policyFor(regressions))
		if failure, ok := errors.AsType[*BuildError](err); ok && failure.Side == New && end < to {
			b.broken[end] = true
			continue
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := b.search(ctx, start, end, b.sortOut(start, end, regressions, report, err)); err != nil {
			return err
		}
		start = end
	}
	for _, c := range regressions {
		if !slices.ContainsFunc(b.report.Steps[first:], func(s Step) bool { return s.Verdict == Regression && s.concerns(c) }) {
			b.record(from, to, c)
		}
	}
	return nil
}

// endOfPart divides a range into halves, or a short one into single commits.
func (b *bisection) endOfPart(from, start, to int) int {
	const shortRange = 4
	end := start + 1
	if to-from > shortRange {
		if end = (from + to) / 2; start > from {
			end = to
		}
	}
	for b.broken[end] && end < to {
		end++
	}
	return end
}

// policyFor judges only the given regressions, and more strictly, since each
// commit may hold only a part of one.
func (b *bisection) policyFor(regressions []Comparison) Policy {
	policy := Policy{rules: b.policy.rules, only: map[measureKey]Threshold{}}
	var benchmarks []Benchmark
	for _, c := range regressions {
		whole := b.whole(c)
		threshold := whole.Threshold / 3
		if tenth := math.Abs(math.Log1p(float64(whole.Change))) / 10; finite(tenth) {
			threshold = max(threshold, Threshold(tenth))
		}
		policy.only[measureKey{c.Benchmark, c.Unit}] = threshold
		benchmarks = append(benchmarks, c.Benchmark)
	}
	policy.Selection = SelectionOf(benchmarks...)
	return policy
}

// sortOut returns the regressions that a part's report proves, and records
// those that it leaves open.
func (b *bisection) sortOut(from, to int, sought []Comparison, report *Report, err error) (proven []Comparison) {
	for _, c := range sought {
		c.Verdict, c.Change, c.Reason = Undecided, Number(math.NaN()), "it was not measured on both sides"
		if err != nil {
			c.Reason = err.Error()
		} else if slices.Contains(report.Unchanged, c.Package) {
			continue
		} else if i := slices.IndexFunc(report.Comparisons, c.sameMeasure); i >= 0 && report.Comparisons[i].OldSamples > 0 {
			c = report.Comparisons[i]
		}
		switch c.Verdict {
		case Regression:
			proven = append(proven, c)
		case Undecided:
			b.record(from, to, c)
		}
	}
	return proven
}

func (b *bisection) whole(c Comparison) Comparison {
	return b.report.Comparisons[slices.IndexFunc(b.report.Comparisons, c.sameMeasure)]
}

func (b *bisection) record(from, to int, c Comparison) {
	step := Step{
		Commit: b.history[to], After: b.history[from].ID, Commits: to - from,
		Benchmark: c.Benchmark, Unit: c.Unit, Change: c.Change, Share: Number(math.NaN()), Verdict: c.Verdict, Reason: c.Reason,
	}
	if c.Verdict == Regression { // changes multiply, so their logarithms add up
		step.Share = Number(math.Log1p(float64(c.Change)) / math.Log1p(float64(b.whole(c).Change)))
	}
	b.report.Steps = append(b.report.Steps, step)
}

func (s Step) concerns(c Comparison) bool { return s.Benchmark == c.Benchmark && s.Unit == c.Unit }

func (c Comparison) sameMeasure(other Comparison) bool {
	return c.Benchmark == other.Benchmark && c.Unit == other.Unit
}
