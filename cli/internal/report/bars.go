package report

import (
	"slices"

	"github.com/onesort/onesort/bench/results"
)

const headlineChart = "headline"

// The layout of a bar chart, which has a panel for each workload, two abreast.
const (
	panelWidth = 440
	panelHead  = 34
	labelWidth = 140
	barLength  = 170
	barPitch   = 22
	barHeight  = 14
)

// A bar's value, and the ends of its interval, are in any one unit.
type bar struct {
	results.Summary
	caption string
}

func speedChart(run *results.Run) chart {
	subtitle := "Longer is faster. Labels give the median time and peak memory. " + describeMachine(run.Machine)
	c := newChart(headlineChart, "Sorting speed", subtitle, 2*panelWidth+margin)
	c.addPanels(run, func(sorted *results.Case) (bar, bool) {
		took, ok := sorted.Summary(results.Time)
		caption := Seconds(took.Median)
		if peak := median(sorted, results.PeakRSS, formatBytes); peak != "" {
			caption += " · " + peak
		}
		return bar{results.Summary{Median: 1 / took.Median, Low: 1 / took.High, High: 1 / took.Low}, caption}, ok && took.Low > 0
	})
	return c
}

func memoryChart(run *results.Run) chart {
	c := newChart("memory", "Peak memory", "Shorter is leaner. Resident memory of the whole process tree.", 2*panelWidth+margin)
	c.addPanels(run, func(sorted *results.Case) (bar, bool) {
		peak, ok := sorted.Summary(results.PeakRSS)
		return bar{peak, formatBytes(peak.Median)}, ok && peak.High > 0
	})
	return c
}

func (c *chart) addPanels(run *results.Run, barOf func(*results.Case) (bar, bool)) {
	top := 62.0
	for pair := range slices.Chunk(headlines(run), 2) {
		bottom := top
		for i, w := range pair {
			bottom = max(bottom, c.addPanel(point{margin + float64(i)*panelWidth, top}, run, w, barOf))
		}
		top = bottom + 6
	}
	c.Height = top + 8
}

// addPanel draws one workload's sorters, and returns where the panel ends.
func (c *chart) addPanel(at point, run *results.Run, w results.Workload, barOf func(*results.Case) (bar, bool)) float64 {
	cases := slices.DeleteFunc(fastestFirst(run, w), func(c *results.Case) bool {
		program := run.Program(c.Program)
		return program.Role == results.Yardstick || (w.Headline && !program.Headline)
	})
	var longest float64
	for _, sorted := range cases {
		if b, ok := barOf(sorted); ok {
			longest = max(longest, b.High)
		}
	}
	length := func(value float64) float64 { return max(value/longest*barLength, 1) }

	c.text("heading", at.X, at.Y+22, shorten(w.Title, 56))
	left, y := at.X+labelWidth, at.Y+panelHead
	for _, sorted := range cases {
		program := run.Program(sorted.Program)
		class, name := "peer", label(program)
		if program.Role == results.Own {
			class, name = "own", "onesort "+name
		}
		middle := y + barHeight/2
		c.text("end middle "+class, left-8, middle, shorten(name, 21))
		if b, ok := barOf(sorted); ok {
			c.Bars = append(c.Bars, box{class, left, y, length(b.Median), barHeight})
			c.line("whisker", point{left + length(b.Low), middle}, point{left + length(b.High), middle})
			c.text("middle", left+length(b.High)+6, middle, b.caption)
		} else {
			c.text("middle muted", left, middle, string(sorted.Failure))
		}
		y += barPitch
	}
	return y
}
