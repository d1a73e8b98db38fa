package results

// A Target is a bound on a figure that follows from a run's samples. It is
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
	CPUShare    Measure = "cpu share"    // the subject's CPU time over the lowest other's
	Duration    Measure = "time"         // the subject's seconds
	Peak        Measure = "peak"         // the subject's peak RSS in bytes
	SpillShare  Measure = "spill share"  // the subject's spilled bytes over its input's
)

// Unit returns the unit of the samples that m is about, or "" if m is unknown.
func (m Measure) Unit() string {
	return map[Measure]string{Speedup: Time, Slowdown: Time, ExtraTime: Time, Duration: Time, CPUShare: CPU, MemoryShare: PeakRSS, Peak: PeakRSS, SpillShare: Spilled}[m]
}
