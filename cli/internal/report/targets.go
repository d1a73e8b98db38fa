package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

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
	{results.CPUShare, formatPercent, "at most %s of the CPU time"},
	{results.Duration, Seconds, "at most %s"},
	{results.Peak, formatBytes, "at most %s of memory"},
	{results.SpillShare, formatPercent, "spills at most %s of the input"},
}

func targetSection(run *results.Run) section {
	t := table.New("Path", "Against", "Target").Right("Measured", "Interval").Left("Verdict")
	s, tally := section{Title: "Targets", Tables: []*table.Table{t}}, map[string]int{}
	for _, target := range run.Targets {
		v := judge(run, target)
		tally[v.outcome]++
		bound, figure, span, outcome := "", "", "", v.outcome
		for _, m := range measures {
			if m.measure == target.Measure {
				bound, figure, span = fmt.Sprintf(m.bound, round(m.format(target.Bound))), m.format(v.figure.Median), m.format(v.figure.Low)+" to "+m.format(v.figure.High)
			}
		}
		if v.outcome == notMeasured {
			figure, span = "", ""
		} else if !v.figure.Confident {
			span = "too few samples"
		}
		if len(v.absent) > 0 {
			outcome += "; no time for " + strings.Join(names(v.absent, func(id results.ID) string { return id.Program }), ", ")
		}
		t.Add(target.Path, against(run, target, v), bound, figure, span, outcome).Class = map[string]string{missed: bad, notMeasured: bad, undecided: undecided}[v.outcome]
		s.Notes = append(s.Notes, amdahlNote(run, target, v)...)
	}
	note := fmt.Sprintf("Of %s, %d met, %d missed and %d undecided. A target is met or missed only if its whole interval is on one side of the bound.",
		english.Plural(len(run.Targets), "target", ""), tally[met], tally[missed], tally[undecided])
	s.Notes = slices.Concat([]string{note}, scaleNote(run), s.Notes)
	return s
}

// amdahlNote says what a speedup over one CPU implies for many.
func amdahlNote(run *results.Run, target results.Target, v verdict) []string {
	if target.Measure != results.Speedup || len(v.against) != 1 || run.Workload(v.against[0].Workload).CPUs != 1 {
		return nil
	}
	w := run.Workload(target.Comparisons[0].Subject.Workload)
	cpus := float64(cmp.Or(w.CPUs, run.Machine.CPUs))
	serial := (cpus/v.figure.Median - 1) / (cpus - 1)
	if !(serial > 0 && serial < 1) {
		return nil
	}
	speedup := func(n float64) string { return formatTimes(1 / (serial + (1-serial)/n)) }
	return []string{fmt.Sprintf("On %s, the speedup over one CPU means that %s of the work is serial. "+
		"On paper (Amdahl's law), 16 CPUs would then give %s and 64 would give %s.", w.Title, formatPercent(serial), speedup(16), speedup(64))}
}

// against names what a target's subject was compared with: another program, or
// the same one on another workload.
func against(run *results.Run, target results.Target, v verdict) string {
	if len(v.against) == 0 {
		return ""
	}
	first := target.Comparisons[0]
	describe := func(id results.ID) string {
		if id.Program == first.Subject.Program {
			return difference(run.Workload(first.Subject.Workload), run.Workload(id.Workload))
		}
		return id.Program
	}
	if target.Measure == results.Slowdown && len(first.Against) > 1 {
		return "the slower of " + strings.Join(names(first.Against, describe), " and ")
	}
	return strings.Join(names(v.against, describe), ", ")
}

// difference says what sets the other workload apart from the subject.
func difference(subject, other results.Workload) string {
	only := func(a, b results.Workload) string {
		inB := func(part string) bool { return slices.Contains(strings.Split(b.Title, ", "), part) }
		return strings.Join(slices.DeleteFunc(strings.Split(a.Title, ", "), inB), ", ")
	}
	if added := only(other, subject); added != "" {
		return "itself with " + added
	}
	return "itself without " + only(subject, other)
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
