package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/onesort/onesort/bench/results"
)

// The layout of a line chart, which has its legend on the right.
const (
	plotWidth   = 444
	plotHeight  = 290
	plotLeft    = 72
	plotRight   = 330
	plotTop     = 70
	plotBottom  = 256
	legendPitch = 18
	mostXTicks  = 7
	colours     = 12 // that the style sheet has
)

// A plot follows each program through a series of steps.
type plot struct {
	subtitle   string
	steps      []step // in rising order
	logX, logY bool
}

// A step is one workload of one run, at its place on the x axis.
type step struct {
	label    string
	x        float64
	run      *results.Run
	workload results.Workload
}

// A curve is one program's medians, at two or more steps.
type curve struct {
	class  string // the same for a program in every chart
	name   string
	points []point
}

func (p plot) curves(unit string) []curve {
	var curves []curve
	sorters := slices.DeleteFunc(slices.Clone(p.steps[len(p.steps)-1].run.Programs), func(p results.Program) bool {
		return p.Role == results.Yardstick
	})
	for i, program := range sorters {
		c := curve{class: fmt.Sprint("curve s", i%colours), name: program.Name}
		if program.Role == results.Peer {
			c.class += " dashed"
		}
		for _, s := range p.steps {
			summary, ok := s.run.Case(results.ID{Workload: s.workload.Name, Program: program.Name}).Summary(unit)
			if ok && summary.Median > 0 {
				c.points = append(c.points, point{s.x, summary.Median})
			}
		}
		if len(c.points) > 1 {
			curves = append(curves, c)
		}
	}
	return curves
}

// chart draws the medians in one unit, or nothing if they make no curve.
func (p plot) chart(name, title, unit string) []chart {
	curves := p.curves(unit)
	if len(curves) == 0 {
		return nil
	}
	var values []float64
	for _, c := range curves {
		for _, at := range c.points {
			values = append(values, at.Y)
		}
	}
	format, tickUnit := Seconds, 1.0
	if unit == results.PeakRSS {
		format, tickUnit = formatBytes, 1<<20
	}
	ticks := yTicks(slices.Min(values), slices.Max(values), tickUnit, p.logY)
	x := axis{p.steps[0].x, p.steps[len(p.steps)-1].x, plotLeft + 12, plotRight - 12, p.logX}
	y := axis{ticks[0], ticks[len(ticks)-1], plotBottom, plotTop, p.logY}

	c := newChart(name, title, p.subtitle, plotWidth)
	c.Height = max(plotHeight, plotTop+legendPitch*float64(len(curves)))
	for _, tick := range ticks {
		c.line("grid", point{plotLeft, y.place(tick)}, point{plotRight, y.place(tick)})
		c.text("end middle muted", plotLeft-6, y.place(tick), round(format(tick)))
	}
	for steps := range slices.Chunk(p.steps, 1+(len(p.steps)-1)/mostXTicks) {
		c.text("centre muted", x.place(steps[0].x), plotBottom+18, shorten(steps[0].label, 8))
	}
	for i, curve := range curves {
		var placed []point
		for _, at := range curve.points {
			placed = append(placed, point{x.place(at.X), y.place(at.Y)})
			c.Dots = append(c.Dots, dot{curve.class, placed[len(placed)-1], curve.name + ": " + format(at.Y)})
		}
		c.line(curve.class, placed...)

		legend := plotTop + legendPitch*float64(i)
		c.line(curve.class, point{plotRight + 12, legend}, point{plotRight + 28, legend})
		c.text("middle", plotRight+33, legend, shorten(curve.name, 11))
	}
	return []chart{c}
}

// An axis maps the values from low to high onto the places from start to end.
type axis struct {
	low, high, start, end float64
	log                   bool
}

func (a axis) place(value float64) float64 {
	share := (value - a.low) / (a.high - a.low)
	if a.log {
		share = math.Log(value/a.low) / math.Log(a.high/a.low)
	}
	return a.start + share*(a.end-a.start)
}

// yTicks returns two or more round multiples of unit that span low to high:
// powers of ten, or even steps from zero.
func yTicks(low, high, unit float64, log bool) []float64 {
	powerBelow := func(x float64) float64 { return unit * math.Pow(10, math.Floor(math.Log10(x/unit))) }
	ticks := []float64{0}
	pitch := powerBelow(high)
	if high < 3*pitch {
		pitch /= 2
	} else if high > 6*pitch {
		pitch *= 2
	}
	next := func(tick float64) float64 { return tick + pitch }
	if log {
		ticks[0], next = powerBelow(low), func(tick float64) float64 { return tick * 10 }
	}
	for len(ticks) < 2 || ticks[len(ticks)-1] < high {
		ticks = append(ticks, next(ticks[len(ticks)-1]))
	}
	return ticks
}
