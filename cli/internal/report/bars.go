package report

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/onesort/onesort/bench/results"
)

// The layout of a bar chart, which has a panel for each workload, two abreast.
const (
	panelHead  = 34
	labelWidth = 138
	barLength  = 132
	barPitch   = 22
	barHeight  = 14
)

// A barKind is the one quantity that a chart's bars and labels show.
type barKind struct {
	name, title, subtitle, unit string
	format                      func(float64) string
}

var (
	timeBars   = barKind{"headline", "Time to sort", "Shorter is faster. Medians, with their intervals.", results.Time, Seconds}
	memoryBars = barKind{"memory", "Peak memory", "Shorter is leaner. Resident memory of all its processes.", results.PeakRSS, formatBytes}
)

// chart draws the workloads, or nothing if they have no samples in k's unit.
func (k barKind) chart(run *results.Run, workloads ...results.Workload) []chart {
	c := newChart(k.name, k.title, k.subtitle, narrowWidth*float64(min(len(workloads), 2)))
	top := 54.0
	for pair := range slices.Chunk(workloads, 2) {
		bottom := top
		for i, w := range pair {
			bottom = max(bottom, k.addPanel(&c, point{margin + float64(i)*narrowWidth, top}, run, w))
		}
		top = bottom + 6
	}
	if c.Height = top + 8; len(c.Bars) == 0 {
		return nil
	}
	return []chart{c}
}

// addPanel draws one workload's sorters, and returns where the panel ends.
func (k barKind) addPanel(c *chart, at point, run *results.Run, w results.Workload) float64 {
	cases := slices.DeleteFunc(fastestFirst(run, w), func(c *results.Case) bool {
		program := run.Program(c.Program)
		return program.Role == results.Yardstick || (w.Headline && !program.Headline)
	})
	var longest float64
	for _, sorted := range cases {
		s, _ := sorted.Summary(k.unit)
		longest = max(longest, s.High)
	}
	length := func(value float64) float64 { return max(value/longest*barLength, 1) }

	c.text("heading", at.X, at.Y+22, shorten(w.Title, 54))
	left, y := at.X+labelWidth, at.Y+panelHead
	for _, sorted := range cases {
		program := run.Program(sorted.Program)
		class, name := "peer", label(program)
		if program.Role == results.Own {
			class, name = "own", "onesort "+name
		}
		middle := y + barHeight/2
		c.text("end middle "+class, left-8, middle, shorten(name, 22))
		if s, ok := sorted.Summary(k.unit); ok && longest > 0 {
			c.Bars = append(c.Bars, box{class, left, y, length(s.Median), barHeight})
			c.line("whisker", point{left + length(s.Low), middle}, point{left + length(s.High), middle})
			caption := k.format(s.Median)
			if !s.Confident {
				caption += " (" + english.Plural(sorted.Samples(), "run", "") + ")"
			}
			c.text("middle", left+length(s.High)+6, middle, caption)
		} else {
			c.text("middle muted", left, middle, string(sorted.Failure))
		}
		y += barPitch
	}
	return y
}
