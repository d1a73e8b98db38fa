package report

import (
	"fmt"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/table"
)

// trendSection follows the latest run's headline workloads through all runs.
func trendSection(runs []*results.Run) section {
	if len(runs) < 2 {
		return section{}
	}
	latest := runs[len(runs)-1]
	legend, times := table.New("Run", "Date", "onesort", "Machine"), table.New("Program")
	for i, run := range runs {
		date := ""
		if !run.Date.IsZero() {
			date = formatDate(run.Date)
		}
		legend.Add(runLabel(i), date, run.Version, describeMachine(run.Machine))
		times.Right(runLabel(i))
	}

	var charts []chart
	for n, w := range headlines(latest) {
		comparable := func(run *results.Run) bool {
			return run.Machine.CPU == latest.Machine.CPU && run.Machine.CPUs == latest.Machine.CPUs &&
				run.Workload(w.Name).Fingerprint == w.Fingerprint
		}
		p := plot{subtitle: w.Title, logY: true}
		for i, run := range runs {
			if comparable(run) {
				p.steps = append(p.steps, step{runLabel(i), float64(i), run, w})
			}
		}
		charts = append(charts, p.chart(fmt.Sprint("trend-", n+1), "Time by run", results.Time)...)

		times.AddHeading(w.Title)
		for _, c := range fastestFirst(latest, w) {
			program := latest.Program(c.Program)
			cells := []string{label(program)}
			for _, run := range runs {
				then := run.Case(c.ID)
				cell := median(then, results.Time, Seconds) + string(then.Failure)
				if cell != "" && !comparable(run) {
					cell = "(" + cell + ")"
				}
				cells = append(cells, cell)
			}
			times.Add(cells...).Class = string(program.Role)
		}
	}
	note := "A time from other processors or other data than the latest run's stands in brackets, and is not charted."
	return section{Title: "Trend", Notes: []string{note}, Charts: charts, Tables: []*table.Table{times, legend}}
}

func runLabel(i int) string { return fmt.Sprint("run ", i+1) }
