package conformance

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// reportFormat is the version of a report's JSON form.
const reportFormat = 1

// A Report is the outcome of one run of the suite.
type Report struct {
	Format  int      `json:"format"`
	Suite   string   `json:"suite"` // the suite's [Version]
	Results []Result `json:"results"`
}

// A Result is how one engine or outside program fared.
type Result struct {
	Engine  string `json:"engine"`
	Version string `json:"version,omitempty"`
	AnyTies bool   `json:"any_ties,omitempty"` // tie order was not demanded
	Missing string `json:"missing,omitempty"`  // why it could not be run at all

	// Problems fail the run without belonging to a case, as does a known
	// failure whose pattern matches nothing.
	Problems []string  `json:"problems,omitempty"`
	Cases    []Outcome `json:"cases"`
}

// An Outcome is how one engine fared on one case.
type Outcome struct {
	Case     string `json:"case"`               // "group/name"
	Required bool   `json:"required,omitempty"` // every sorter must pass it
	Status   Status `json:"status"`
	Reason   string `json:"reason,omitempty"` // why it was skipped, or is known to fail
	Fault    *Fault `json:"fault,omitempty"`
}

// Status is the verdict on one case.
type Status string

const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Known   Status = "known"   // failed, as the engine's file says it does
	Skipped Status = "skipped" // needs a feature that the engine does not declare
)

// group returns the part of the case's name before the slash.
func (o Outcome) group() string {
	group, _, _ := strings.Cut(o.Case, "/")
	return group
}

// A Tally counts outcomes by status.
type Tally struct{ Passed, Failed, Known, Skipped int }

// ran returns the number of cases that were not skipped.
func (t Tally) ran() int { return t.Passed + t.Failed + t.Known }

// String returns a table cell such as "12/12", "9/10 (1 known)" or "-".
func (t Tally) String() string {
	switch {
	case t.ran() == 0:
		return "-"
	case t.Failed > 0:
		return fmt.Sprintf("%d/%d FAIL", t.Passed, t.ran())
	case t.Known > 0:
		return fmt.Sprintf("%d/%d (%d known)", t.Passed, t.ran(), t.Known)
	}
	return fmt.Sprintf("%d/%d", t.Passed, t.ran())
}

// Tally counts the outcomes in a group, or all of them if group is empty.
func (r Result) Tally(group string) Tally {
	return r.tally(func(o Outcome) bool { return group == "" || o.group() == group })
}

func (r Result) tally(include func(Outcome) bool) Tally {
	count := map[Status]int{}
	for _, o := range r.Cases {
		if include(o) {
			count[o.Status]++
		}
	}
	return Tally{count[Passed], count[Failed], count[Known], count[Skipped]}
}

// OK reports whether the engine ran at least one case and nothing failed.
func (r Result) OK() bool {
	t := r.Tally("")
	return t.ran() > 0 && t.Failed == 0 && len(r.Problems) == 0
}

// Verdict returns "pass", "FAIL" or "missing".
func (r Result) Verdict() string {
	switch {
	case r.Missing != "":
		return "missing"
	case r.OK():
		return "pass"
	}
	return "FAIL"
}

// OK reports whether there are results and all of them are OK.
func (r *Report) OK() bool {
	return len(r.Results) > 0 && !slices.ContainsFunc(r.Results, func(r Result) bool { return !r.OK() })
}

// Groups returns the names of the case groups in the report, sorted.
func (r *Report) Groups() []string {
	var groups []string
	for _, result := range r.Results {
		for _, o := range result.Cases {
			groups = append(groups, o.group())
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// WriteJSON writes the report in the form that [ReadReport] reads.
func (r *Report) WriteJSON(w io.Writer) error {
	_, err := io.WriteString(w, jsonText(r))
	return err
}

// ReadReport reads what "onesort conform --json" wrote.
func ReadReport(r io.Reader) (*Report, error) {
	var report Report
	if err := json.NewDecoder(r).Decode(&report); err != nil {
		return nil, fmt.Errorf("not a conformance report: %w", err)
	}
	if report.Format != reportFormat {
		return nil, fmt.Errorf("conformance report has format %d; this release reads format %d", report.Format, reportFormat)
	}
	return &report, nil
}
