package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/table"
)

// measures has, for each kind of target, how to write its figure and its bound.
var measures = []struct {
	measure results.Measure
	format  func(float64) string
	bound   string
}{
	{results.Speedup, formatTimes, "at least %s as fast"},
	{results.Slowdown, formatTimes, "at most %s the time"},
	{results.ExtraTime, Seconds, "at most %s slower"},
	{results.MemoryShare, formatPercent, "at most %s of the memory"},
	{results.Peak, formatBytes, "at most %s of memory"},
	{results.SpillShare, formatPercent, "spills at most %s of the input"},
}

func targetSection(run *results.Run) section {
	t := table.New("Path", "Against", "Target").Right("Measured").Left("Verdict")
	met := 0
	for _, target := range run.Targets {
		verdict := run.Judge(target)
		if verdict.Met {
			met++
		}
		bound, figure, outcome := "", "", "not measured"
		for _, m := range measures {
			if m.measure == target.Measure {
				bound, figure = fmt.Sprintf(m.bound, round(m.format(target.Bound))), m.format(verdict.Figure)
			}
		}
		switch {
		case verdict.Met:
			outcome = "met"
		case verdict.Measured:
			outcome = "missed"
		default:
			figure = ""
		}
		if len(verdict.Absent) > 0 {
			outcome += "; no time for " + strings.Join(names(verdict.Absent, func(id results.ID) string { return id.Program }), ", ")
		}
		if row := t.Add(target.Path, against(run, target, verdict), bound, figure, outcome); !verdict.Met {
			row.Class = bad
		}
	}
	note := fmt.Sprintf("%d of %d targets are met. Each figure comes from the medians of this run.", met, len(run.Targets))
	return section{Title: "Targets", Notes: append([]string{note}, scaleNote(run)...), Tables: []*table.Table{t}}
}

// against names what a target's subject was compared with: another program, or
// the same one on another workload.
func against(run *results.Run, target results.Target, verdict results.Verdict) string {
	if len(verdict.Against) == 0 {
		return ""
	}
	first := target.Comparisons[0]
	describe := func(id results.ID) string {
		if id.Program == first.Subject.Program {
			return run.Workload(id.Workload).Title
		}
		return id.Program
	}
	if target.Measure == results.Slowdown && len(first.Against) > 1 {
		return "the slower of " + strings.Join(names(first.Against, describe), " and ")
	}
	return strings.Join(names(verdict.Against, describe), ", ")
}

// names lists the distinct names of ids.
func names(ids []results.ID, name func(results.ID) string) []string {
	var list []string
	for _, id := range ids {
		list = append(list, name(id))
	}
	slices.Sort(list)
	return slices.Compact(list)
}
