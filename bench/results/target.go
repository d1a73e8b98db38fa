package results

import "math"

// A Target is a bound on a figure that follows from a run's medians. It is
// stored with the run, so a file is always judged by the targets of its day.
type Target struct {
	Name    string  `json:"name"` // shared by the targets of one path
	Path    string  `json:"path"` // what is measured, in words
	Measure Measure `json:"measure"`
	Bound   float64 `json:"bound"`

	// The figure is the geometric mean over these, if there are several.
	Comparisons []Comparison `json:"comparisons"`
}

// A Comparison sets one case against others.
type Comparison struct {
	Subject ID   `json:"subject"`
	Against []ID `json:"against,omitempty"`
}

// A Measure says how a comparison yields a figure. A Speedup must reach its
// bound, and every other measure must stay within it.
type Measure string

const (
	Speedup     Measure = "speedup"      // the fastest other's time over the subject's
	Slowdown    Measure = "slowdown"     // the subject's time over the slowest other's
	ExtraTime   Measure = "extra time"   // the subject's seconds beyond the fastest other's
	MemoryShare Measure = "memory share" // the subject's peak RSS over the leanest other's
	Peak        Measure = "peak"         // the subject's peak RSS in bytes
	SpillShare  Measure = "spill share"  // the subject's spilled bytes over its input's
)

// A Verdict is how a run fares against a target.
type Verdict struct {
	Measured bool
	Figure   float64
	Met      bool
	Against  []ID // the other that counted, in each comparison
	Absent   []ID // cases that the target names, but that have no samples
}

// Judge computes t's figure from r.
func (r *Run) Judge(t Target) Verdict {
	v := Verdict{Measured: len(t.Comparisons) > 0, Figure: 1}
	for _, c := range t.Comparisons {
		figure, ok := r.compare(t.Measure, c, &v)
		v.Measured = v.Measured && ok
		v.Figure *= figure
	}
	if !v.Measured {
		return Verdict{Absent: v.Absent}
	}
	v.Figure = math.Pow(v.Figure, 1/float64(len(t.Comparisons)))
	if t.Measure == Speedup {
		v.Met = v.Figure >= t.Bound
	} else {
		v.Met = v.Figure <= t.Bound
	}
	return v
}

// compare returns one comparison's figure, and notes in v what it rests on.
func (r *Run) compare(measure Measure, c Comparison, v *Verdict) (float64, bool) {
	median := func(id ID) (float64, bool) {
		s, ok := r.Case(id).Summary(measure.Unit())
		if !ok {
			v.Absent = append(v.Absent, id)
		}
		return s.Median, ok
	}
	subject, ok := median(c.Subject)
	switch measure {
	case Peak:
		return subject, ok
	case SpillShare:
		return subject / float64(r.Workload(c.Subject.Workload).Bytes), ok
	}

	var other float64
	var chosen ID
	for _, id := range c.Against {
		m, found := median(id)
		if !found && measure == Slowdown {
			ok = false // the slowest is unknown
		}
		if found && (chosen == ID{} || (m > other) == (measure == Slowdown)) {
			other, chosen = m, id
		}
	}
	v.Against = append(v.Against, chosen)
	ok = ok && chosen != ID{}
	switch measure {
	case Speedup:
		return other / subject, ok
	case Slowdown, MemoryShare:
		return subject / other, ok
	case ExtraTime:
		return subject - other, ok
	}
	return 0, false
}

// Unit returns the unit of the samples that m is about, or "" if m is unknown.
func (m Measure) Unit() string {
	return map[Measure]string{Speedup: Time, Slowdown: Time, ExtraTime: Time, MemoryShare: PeakRSS, Peak: PeakRSS, SpillShare: Spilled}[m]
}
