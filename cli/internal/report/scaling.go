package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/onesort/onesort/bench/results"
)

// fewestSteps is how many values of a dimension make a chart.
const fewestSteps = 3

// A dimension is a part of a workload's name along which it can grow.
type dimension struct {
	key, noun string
	value     func(results.Workload) int64
}

var dimensions = []dimension{
	{"rows", "rows", func(w results.Workload) int64 { return w.Rows }},
	{"workers", "workers", func(w results.Workload) int64 { return int64(w.Workers) }},
	{"cpus", "CPUs", func(w results.Workload) int64 { return int64(w.CPUs) }},
	{"memory", "memory cap", func(w results.Workload) int64 { return w.Memory }},
}

// split returns d's value in a workload's name, and the rest of the name.
func (d dimension) split(w results.Workload) (value, rest string) {
	before, after, _ := strings.Cut(w.Name, "/"+d.key+"=")
	value, after, _ = strings.Cut(after, "/")
	return value, strings.TrimSuffix(before+"/"+after, "/")
}

// series returns the sets of workloads that differ in d alone, each in order.
func (d dimension) series(run *results.Run) [][]results.Workload {
	var all [][]results.Workload
	place := map[string]int{}
	for _, w := range run.Workloads {
		value, rest := d.split(w)
		if value == "" || d.value(w) <= 0 {
			continue
		}
		if _, ok := place[rest]; !ok {
			place[rest], all = len(all), append(all, nil)
		}
		all[place[rest]] = append(all[place[rest]], w)
	}
	for _, s := range all {
		slices.SortFunc(s, func(a, b results.Workload) int { return cmp.Compare(d.value(a), d.value(b)) })
	}
	return slices.DeleteFunc(all, func(s []results.Workload) bool { return len(s) < fewestSteps })
}

func scalingSection(run *results.Run) section {
	s := section{Title: "Scaling"}
	for _, d := range dimensions {
		for i, workloads := range d.series(run) {
			p := plot{subtitle: sharedTitle(workloads), logX: true}
			if d.key == "rows" {
				p.scale = logScale
			}
			for _, w := range workloads {
				value, _ := d.split(w)
				p.steps = append(p.steps, step{value, "", float64(d.value(w)), run, w})
			}
			name := fmt.Sprintf("%s-%d", d.key, i+1)
			s.Charts = append(s.Charts, p.chart("time-by-"+name, "Time by "+d.noun, results.Time)...)
			s.Charts = append(s.Charts, p.chart("rss-by-"+name, "Peak RSS by "+d.noun, results.PeakRSS)...)
		}
	}
	return s
}

// sharedTitle returns what the titles of a series have in common.
func sharedTitle(series []results.Workload) string {
	shared := strings.Split(series[0].Title, ", ")
	for _, w := range series {
		shared = slices.DeleteFunc(shared, func(part string) bool { return !slices.Contains(strings.Split(w.Title, ", "), part) })
	}
	return strings.Join(shared, ", ")
}
