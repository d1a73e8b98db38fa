// Package results reads and writes the files of "onesort bench".
//
// A file is in Go benchmark format. Benchstat stops comparing when any
// configuration line differs, so only the processor and system are written as
// such. All else that is known about a run stands on comment lines, each a tag
// and a JSON object, which other tools pass over.
package results

import (
	"slices"
	"time"
)

// The units of a sample, as x/perf tidies them.
const (
	Time     = "sec/op"
	RowRate  = "rows/s"
	ByteRate = "B/s"
	CPU      = "cpu-sec/op"
	PeakRSS  = "peak-RSS-bytes"
	Spilled  = "spilled-bytes"
)

// A Run is one file of results.
type Run struct {
	Header
	Programs  []Program
	Workloads []Workload
	Cases     []*Case
	Targets   []Target

	// Interrupted is set if the run did not reach its end, or its file is
	// cut short.
	Interrupted bool
}

// A Header says when, how and where a run was made.
type Header struct {
	Date    time.Time `json:"date"`
	Command string    `json:"command"`
	Version string    `json:"version"` // of onesort
	Scale   float64   `json:"scale,omitempty"`
	Machine Machine   `json:"machine"`

	// Count is the samples asked for. A slow program may have fewer.
	Count int `json:"count"`
}

// A Machine describes the computer that made a run.
type Machine struct {
	OS     string `json:"os"`
	Arch   string `json:"arch"`
	CPU    string `json:"cpu"`
	CPUs   int    `json:"cpus"`
	Memory int64  `json:"memory"`
	Go     string `json:"go"`
}

// A Program is something that was timed.
type Program struct {
	Name    string `json:"name"`
	Role    Role   `json:"role"`
	Version string `json:"version,omitempty"`
	AnyTies bool   `json:"any_ties,omitempty"` // equal keys could come in any order

	// Pipeline names the commands that were timed together, such as "awk | sort".
	Pipeline string `json:"pipeline,omitempty"`

	// Headline puts the program in the charts of the headline workloads.
	Headline bool `json:"headline,omitempty"`
}

// A Role says why a program is in a run.
type Role string

const (
	Own       Role = "onesort"   // one of onesort's engines
	Peer      Role = "peer"      // another sorter
	Yardstick Role = "yardstick" // does part of the work, such as copying the input
)

// A Workload is an input and what is done with it.
type Workload struct {
	Name        string `json:"name"` // such as "Sort/shape=zipf/rows=20M"
	Title       string `json:"title"`
	Headline    bool   `json:"headline,omitempty"`
	Rows        int64  `json:"rows"`
	Bytes       int64  `json:"bytes"`       // of the input, as stored
	Fingerprint string `json:"fingerprint"` // of the input
	Memory      int64  `json:"memory,omitempty"`
	Workers     int    `json:"workers,omitempty"`
	CPUs        int    `json:"cpus,omitempty"` // that a program could use, if not all
}

// An ID names one program on one workload.
type ID struct {
	Workload string `json:"workload"`
	Program  string `json:"program"`
}

const programKey = "/engine="

// String returns the benchmark's name.
func (id ID) String() string { return id.Workload + programKey + id.Program }

// A Case holds the samples of one program on one workload, or why it has none.
type Case struct {
	ID
	Failure Failure `json:"failure"`
	Detail  string  `json:"detail"`

	Values map[string][]float64 `json:"-"` // by unit
}

// A Failure says why a case has no samples.
type Failure string

const (
	Wrong       Failure = "wrong output"
	Failed      Failure = "failed"
	TimedOut    Failure = "timed out"
	Missing     Failure = "not installed"
	Unsupported Failure = "not supported" // the program does not offer what the workload asks
)

// Add records one value of a sample.
func (c *Case) Add(unit string, value float64) {
	if c.Values == nil {
		c.Values = map[string][]float64{}
	}
	c.Values[unit] = append(c.Values[unit], value)
}

// Fail withdraws c's samples: a program that went wrong once gets no time.
func (c *Case) Fail(failure Failure, detail string) {
	c.Failure, c.Detail, c.Values = failure, detail, nil
}

// Samples returns the number of samples in c.
func (c *Case) Samples() int { return len(c.Values[Time]) }

// Case returns the case with the given ID, or an empty one.
func (r *Run) Case(id ID) *Case {
	if i := slices.IndexFunc(r.Cases, func(c *Case) bool { return c.ID == id }); i >= 0 {
		return r.Cases[i]
	}
	return &Case{ID: id}
}

// CasesOf returns the cases of one workload.
func (r *Run) CasesOf(workload string) []*Case {
	return slices.DeleteFunc(slices.Clone(r.Cases), func(c *Case) bool { return c.Workload != workload })
}

// Program returns what is known of the named program.
func (r *Run) Program(name string) Program {
	if i := slices.IndexFunc(r.Programs, func(p Program) bool { return p.Name == name }); i >= 0 {
		return r.Programs[i]
	}
	return Program{Name: name}
}

// Workload returns what is known of the named workload.
func (r *Run) Workload(name string) Workload {
	if i := slices.IndexFunc(r.Workloads, func(w Workload) bool { return w.Name == name }); i >= 0 {
		return r.Workloads[i]
	}
	return Workload{Name: name, Title: name}
}

// OK reports whether the run is whole, and no program went wrong in it. One
// that could not be started on a workload did not go wrong.
func (r *Run) OK() bool {
	return !r.Interrupted && !slices.ContainsFunc(r.Cases, func(c *Case) bool {
		return c.Failure != "" && c.Failure != Missing && c.Failure != Unsupported
	})
}

// Measured reports whether the run has any sample.
func (r *Run) Measured() bool {
	return slices.ContainsFunc(r.Cases, func(c *Case) bool { return c.Samples() > 0 })
}
