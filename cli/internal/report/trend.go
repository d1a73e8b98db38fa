package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/table"
)

// mostTrendCharts is how many workloads get a chart. The table has them all.
const mostTrendCharts = 12

// trendSection follows the latest run's workloads through all runs: its
// headline workloads, if it marks any.
func trendSection(runs []*results.Run) section {
	if len(runs) < 2 {
		return section{}
	}
	latest := runs[len(runs)-1]
	legend, times := table.New("Commit", "Date", "Version", "Machine"), table.New("Program")
	for _, run := range runs {
		legend.Add(commit(run), formatDate(run.Date, dateAndTime), run.Version, describeMachine(run.Machine))
		times.Right(commit(run) + " " + formatDate(run.Date, time.DateOnly))
	}
	times.Right("Change")

	workloads := latest.Workloads
	if slices.ContainsFunc(workloads, func(w results.Workload) bool { return w.Headline }) {
		workloads = headlines(latest)
	}
	s := section{Title: "Trend", Tables: []*table.Table{times, legend}, Notes: []string{
		"Change is from the first time to the latest, and is shown only if benchstat finds one. " +
			"A time from other processors or other data than the latest run's stands in brackets, and is not compared.",
	}}
	for n, w := range workloads {
		alike := slices.DeleteFunc(slices.Clone(runs), func(run *results.Run) bool {
			return run.Machine.CPU != latest.Machine.CPU || run.Machine.CPUs != latest.Machine.CPUs || run.Workload(w.Name).Fingerprint != w.Fingerprint
		})
		if n < mostTrendCharts {
			p := plot{subtitle: w.Title, scale: changeScale}
			for i, run := range alike {
				p.steps = append(p.steps, step{commit(run), formatDate(run.Date, time.DateOnly), float64(i), run, w})
			}
			s.Charts = append(s.Charts, p.chart(fmt.Sprint("trend-", n+1), "Change in time, by commit", results.Time)...)
		}
		times.AddHeading(w.Title)
		for _, c := range fastestFirst(latest, w) {
			program := latest.Program(c.Program)
			times.Add(append([]string{label(program)}, history(c, runs, alike)...)...).Class = string(program.Role)
		}
	}
	return s
}

// history returns a case's time in each run, and its change over those that are alike.
func history(c *results.Case, runs, alike []*results.Run) (cells []string) {
	var first *results.Case
	for _, run := range runs {
		then := run.Case(c.ID)
		cell := median(then, results.Time, Seconds) + string(then.Failure)
		if !slices.Contains(alike, run) && cell != "" {
			cell = "(" + cell + ")"
		} else if then.Samples() > 0 {
			first = cmp.Or(first, then)
		}
		cells = append(cells, cell)
	}
	switch {
	case first == nil || first == c || c.Samples() == 0:
		return cells
	case !differ(first, c, results.Time):
		return append(cells, "none")
	}
	return append(cells, formatChange(between(c, first, results.Time, func(now, then float64) float64 { return now/then - 1 }).Median))
}

// commit returns the short hash in a run's version, which may be a commit, the
// output of git describe, or a module's pseudo-version. A tag stays as it is.
func commit(run *results.Run) string {
	if match := regexp.MustCompile(`(?:^|-g?)([0-9a-f]{7})[0-9a-f]*([-+]dirty)?$`).FindStringSubmatch(run.Version); match != nil {
		if match[2] != "" {
			return match[1] + "+" // with uncommitted changes
		}
		return match[1]
	}
	return run.Version
}
