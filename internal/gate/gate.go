// Package gate passes or fails a change on performance.
//
// [Compare] judges two files of results. [Run] measures the two sides itself,
// in pairs, until each benchmark is decided. Both hold every unit of
// every benchmark to one rule:
//
//   - It has regressed if it is significantly worse than no change, and the
//     estimate is beyond the threshold.
//   - It passes if the estimate is within the threshold, and a change of twice
//     the threshold is ruled out.
//   - Otherwise it is undecided, and so is the whole change.
package gate

import (
	"encoding/json"
	"math"
	"slices"
)

// A Benchmark identifies one series of measurements.
type Benchmark struct {
	Package string `json:"package,omitempty"`
	Name    string `json:"name"` // as benchstat shows it: "Sort/rows=1000-8"
}

// A Verdict is what the gate concludes, of one comparison or of a whole change.
type Verdict string

// A Report's verdict is one of the first three.
const (
	Pass       Verdict = "pass"
	Regression Verdict = "regression"
	Undecided  Verdict = "undecided"

	Improvement Verdict = "improvement"
	Added       Verdict = "new"     // only the new side has it
	Retired     Verdict = "retired" // only the old side has it, and the policy allows that
)

// A Number is a float64 that is null in JSON when it is unknown or infinite.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) {
	if !finite(float64(n)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// A Comparison is the verdict on one unit of one benchmark.
// Figures that could not be computed are NaN.
type Comparison struct {
	Benchmark
	Unit string `json:"unit"`

	Old        Number `json:"old"` // the median
	New        Number `json:"new"`
	OldSamples int    `json:"old_samples"`
	NewSamples int    `json:"new_samples"`

	// Change is the estimate of new/old - 1, so 0.1 is a rise of 10%.
	// Low and High bound it, and equal it if the unit is Exact.
	Change Number `json:"change"`
	Low    Number `json:"low"`
	High   Number `json:"high"`
	Exact  bool   `json:"exact"`

	Threshold Threshold `json:"threshold"`
	Verdict   Verdict   `json:"verdict"`
	Reason    string    `json:"reason,omitempty"` // why it is undecided

	Method string  `json:"method,omitempty"` // how the gate measured it
	Causes []Cause `json:"causes,omitempty"` // of a regression, the largest first
}

// A Cause is a function that costs more on the new side.
type Cause struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"` // the one that gained most
	Unit     string `json:"unit"`
	Gain     Number `json:"gain"`
}

// A Report is the verdict on a change, and the evidence for it.
type Report struct {
	Version     int          `json:"version"` // of this JSON form
	Verdict     Verdict      `json:"verdict"`
	Paired      bool         `json:"paired"` // the sides were interleaved, so drift cancels
	Comparisons []Comparison `json:"comparisons"`
	Problems    []string     `json:"problems"` // faults in the evidence; any one prevents a pass
	Notes       []string     `json:"notes,omitempty"`
	Unchanged   []string     `json:"unchanged,omitempty"` // packages that needed no measuring
	Steps       []Step       `json:"bisect,omitempty"`

	measures []*measure
}

func newReport(comparisons []Comparison, e evidence) *Report {
	r := &Report{
		Version:     1,
		Comparisons: append([]Comparison{}, comparisons...),
		Problems:    append([]string{}, union(e.problems, nil)...),
		Notes:       e.notes,
		Unchanged:   e.unchanged,
		measures:    e.measures,
	}
	switch {
	case r.count(Regression) > 0:
		r.Verdict = Regression
	case r.count(Undecided) > 0 || len(r.Problems) > 0:
		r.Verdict = Undecided
	case r.count(Pass, Improvement) == 0 && len(e.unchanged) == 0 && e.otherShards == 0:
		r.Verdict = Undecided
		r.Problems = append(r.Problems, "the two sides have no measurement in common to compare")
	default:
		r.Verdict = Pass
	}
	return r
}

func (r *Report) count(verdicts ...Verdict) int {
	n := 0
	for _, c := range r.Comparisons {
		if slices.Contains(verdicts, c.Verdict) {
			n++
		}
	}
	return n
}

// Regressions returns the comparisons that regressed, without those that only
// restate another.
func (r *Report) Regressions() []Comparison {
	return slices.DeleteFunc(r.distinct(), func(c Comparison) bool { return c.Verdict != Regression })
}

// distinct leaves out each rate, such as B/s, that has moved just as the time
// of its benchmark has, and has no verdict of its own to add.
func (r *Report) distinct() []Comparison {
	times := map[Benchmark]Comparison{}
	for _, c := range r.Comparisons {
		if c.Unit == timeUnit {
			times[c.Benchmark] = c
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Comparisons), func(c Comparison) bool {
		t, ok := times[c.Benchmark]
		if !ok || directionByName(c.Unit) != higher || (c.Verdict != t.Verdict && c.Verdict != Pass && t.Verdict != Regression) {
			return false
		}
		product := float64((1 + c.Change) * (1 + t.Change))
		return math.Abs(product-1) < 0.01 || (math.IsNaN(product) && c.Verdict == t.Verdict)
	})
}
