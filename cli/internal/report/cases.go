package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/table"
)

// bad is the style of a row that shows a failure or a miss.
const bad = "bad"

// mostHeadlines is how many workloads lead a report whose run marks none.
const mostHeadlines = 4

func headlines(run *results.Run) []results.Workload {
	marked := slices.DeleteFunc(slices.Clone(run.Workloads), func(w results.Workload) bool { return !w.Headline })
	if len(marked) > 0 {
		return marked
	}
	return run.Workloads[:min(len(run.Workloads), mostHeadlines)]
}

func headlineSection(run *results.Run) section {
	s := section{
		Title:  "Time and memory by engine",
		Notes:  scaleNote(run),
		Tables: []*table.Table{caseTable(run, headlines(run))},
	}
	for _, kind := range []barKind{timeBars, memoryBars} {
		s.Charts = append(s.Charts, kind.chart(run, headlines(run)...)...)
		for _, w := range headlines(run) {
			s.Panels = append(s.Panels, kind.chart(run, w)...)
		}
	}
	return s
}

func remainderSection(run *results.Run) section {
	shown := headlines(run)
	rest := slices.DeleteFunc(slices.Clone(run.Workloads), func(w results.Workload) bool { return slices.Contains(shown, w) })
	return section{Title: "Other workloads", Tables: []*table.Table{caseTable(run, rest)}}
}

func scaleNote(run *results.Run) []string {
	if run.Scale == 0 || run.Scale == 1 {
		return nil
	}
	return []string{fmt.Sprintf("This run is at %g times the suite's row counts, for which its targets were not set.", run.Scale)}
}

// fastestFirst returns a workload's cases: sorters by time, then those that
// have none, then yardsticks.
func fastestFirst(run *results.Run, w results.Workload) []*results.Case {
	rank := func(c *results.Case) float64 {
		if run.Program(c.Program).Role == results.Yardstick {
			return math.Inf(1)
		}
		if s, ok := c.Summary(results.Time); ok {
			return s.Median
		}
		return math.MaxFloat64
	}
	cases := run.CasesOf(w.Name)
	slices.SortStableFunc(cases, func(a, b *results.Case) int { return cmp.Compare(rank(a), rank(b)) })
	return cases
}

func label(p results.Program) string {
	name := p.Name
	if p.Pipeline != "" {
		name += " (" + p.Pipeline + ")"
	}
	if p.AnyTies {
		name += " (any ties)"
	}
	return name
}

func caseTable(run *results.Run, workloads []results.Workload) *table.Table {
	t := table.New("Program").Right("Time", "Interval", "Samples", "Relative", "Rows/s", "CPU", "Peak RSS", "Spilled")
	for _, w := range workloads {
		heading := w.Title
		if w.Bytes > 0 {
			heading += " (" + formatBytes(float64(w.Bytes)) + ")"
		}
		t.AddHeading(heading)
		cases := fastestFirst(run, w)
		for _, c := range cases {
			program := run.Program(c.Program)
			if c.Failure != "" {
				t.Add(label(program), string(c.Failure)).Class = bad
			} else {
				t.Add(append([]string{label(program)}, figures(w, c, cases[0])...)...).Class = string(program.Role)
			}
		}
	}
	return t
}

// figures returns a case's cells from Time on, or none if it has no samples.
func figures(w results.Workload, c, fastest *results.Case) []string {
	took, ok := c.Summary(results.Time)
	if !ok {
		return nil
	}
	relative := median(fastest, results.Time, func(best float64) string { return formatTimes(took.Median / best) })
	if c != fastest && relative != "" && !differ(c, fastest, results.Time) {
		relative = "≈" + relative
	}
	return []string{
		Seconds(took.Median), interval(took), fmt.Sprint(c.Samples()), relative,
		median(c, results.RowRate, formatCount),
		median(c, results.CPU, Seconds),
		median(c, results.PeakRSS, formatBytes) + overrun(w, c),
		median(c, results.Spilled, formatBytes),
	}
}

func interval(s results.Summary) string {
	if s.Low == s.High {
		return ""
	}
	text := fmt.Sprintf("-%.0f%% +%.0f%%", 100*(1-s.Low/s.Median), 100*(s.High/s.Median-1))
	if !s.Confident {
		return "range " + text
	}
	return text
}

// overrun marks a case in which any sample went past the workload's cap.
func overrun(w results.Workload, c *results.Case) string {
	if w.Memory > 0 && slices.ContainsFunc(c.Values[results.PeakRSS], func(peak float64) bool { return peak > float64(w.Memory) }) {
		return " (over the cap)"
	}
	return ""
}

func failureSection(run *results.Run) section {
	t := table.New("Program", "Workload", "Outcome", "Detail")
	for _, c := range run.Cases {
		if c.Failure != "" {
			t.Add(c.Program, run.Workload(c.Workload).Title, string(c.Failure), c.Detail)
		}
	}
	return section{Title: "Cases without a time", Tables: []*table.Table{t}}
}
