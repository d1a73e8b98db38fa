package report

import (
	"fmt"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/conformance"
	"github.com/onesort/onesort/internal/table"
)

func describeMachine(m results.Machine) string {
	if m.CPUs == 0 {
		return fmt.Sprintf("%s, %s/%s", m.CPU, m.OS, m.Arch)
	}
	return fmt.Sprintf("%s, %d CPUs, %s, %s/%s", m.CPU, m.CPUs, formatBytes(float64(m.Memory)), m.OS, m.Arch)
}

func samplesNote(run *results.Run) string {
	return fmt.Sprintf("Figures are medians of up to %d samples. "+
		"An interval holds the true median with %.0f%% confidence, or, under six samples, is their range. "+
		"≈ marks a time that benchstat cannot tell from the fastest.",
		run.Count, 100*results.Confidence)
}

func methodSection(run *results.Run) section {
	facts := table.New("Run", "")
	facts.Add("Machine", describeMachine(run.Machine))
	if run.Count == 0 { // the file is another tool's, and says no more
		return section{Title: "Method", Tables: []*table.Table{facts}}
	}
	facts.Add("Date", formatDate(run.Date, dateAndTime))
	facts.Add("Command", run.Command)
	facts.Add("onesort", run.Version+", built with "+run.Machine.Go)
	versions := table.New("Program", "Version, or what it does")
	for _, p := range run.Programs {
		if p.Version != "" {
			versions.Add(label(p), p.Version)
		}
	}
	return section{
		Title: "Method",
		Notes: []string{
			"Each sample is a fresh process, timed from its start until its output is synced to disk. " +
				"With \"output in memory\", the output goes to a memory file system, so that no disk is timed. " +
				"Its input is in the page cache, and the earlier output is gone. " +
				"The programs on a data set take turns in random order, after one warm-up each. " +
				"A peer that is clearly slower than another peer may get fewer samples, or have that first run as its only one.",
			"Every output is verified, outside the timed part, and a wrong one gets no time. " +
				"A program marked \"any ties\" may put equal keys in any order; all others keep input order. " +
				"Peak RSS covers a program's whole process tree, and a peer that is a pipeline is timed whole.",
			samplesNote(run),
		},
		Tables: []*table.Table{facts, versions},
	}
}

func conformanceSection(conformed *conformance.Report) section {
	if conformed == nil {
		return section{}
	}
	t := table.New("Cases")
	for _, result := range conformed.Results {
		t.Right(label(results.Program{Name: result.Engine, AnyTies: result.AnyTies}))
	}
	add := func(name string, cell func(conformance.Result) string) {
		cells := []string{name}
		for _, result := range conformed.Results {
			cells = append(cells, cell(result))
		}
		t.Add(cells...)
	}
	for _, group := range conformed.Groups() {
		add(group, func(r conformance.Result) string { return r.Tally(group).String() })
	}
	add("all", func(r conformance.Result) string { return r.Tally("").String() })
	add("verdict", conformance.Result.Verdict)

	note := "Cases passed, of those run, in version " + conformed.Suite + " of the suite. " +
		"A program runs only the cases whose features it declares, and a known failure is one that it declares too."
	return section{Title: "Conformance", Notes: []string{note}, Tables: []*table.Table{t}}
}
