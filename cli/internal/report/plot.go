package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/onesort/onesort/bench/results"
)

// The layout of a line chart, which has its legend on the right.
const (
	plotHeight  = 296
	plotLeft    = 66
	plotRight   = 296
	plotTop     = 70
	plotBottom  = 252
	legendPitch = 18
)

// A plot follows each program through a series of steps.
type plot struct {
	subtitle string
	steps    []step // in rising order
	logX     bool
	scale    scale
}

// A scale says how the y axis shows a value.
type scale uint8

const (
	linearScale scale = iota
	logScale
	changeScale // relative to the first value of its curve
)

// A step is one workload of one run, at its place on the x axis.
type step struct {
	label, secondLabel string
	x                  float64
	run                *results.Run
	workload           results.Workload
}

// A curve is one program's medians, at two or more steps.
type curve struct {
	class, name string
	points      []point
	tips        []string
}

func (p plot) curves(unit string, format func(float64) string) (curves []curve) {
	last := p.steps[len(p.steps)-1].run
	for _, program := range last.Programs {
		c := curve{class: "curve " + colour(last, program.Name), name: program.Name}
		if program.Role == results.Peer {
			c.class += " dashed"
		}
		var first float64
		for _, s := range p.steps {
			summary, _ := s.run.Case(results.ID{Workload: s.workload.Name, Program: program.Name}).Summary(unit)
			if y := summary.Median; y > 0 {
				if first = cmp.Or(first, y); p.scale == changeScale {
					y = y/first - 1
				}
				c.points, c.tips = append(c.points, point{s.x, y}), append(c.tips, fmt.Sprintf("%s at %s: %s", program.Name, s.label, format(summary.Median)))
			}
		}
		if len(c.points) > 1 && program.Role != results.Yardstick {
			curves = append(curves, c)
		}
	}
	return curves
}

// chart draws the medians in one unit, or nothing if they make no curve.
func (p plot) chart(name, title, unit string) []chart {
	format, tickUnit := Seconds, 1.0
	if unit == results.PeakRSS {
		format, tickUnit = formatBytes, 1<<20
	}
	curves := p.curves(unit, format)
	if len(curves) == 0 {
		return nil
	}
	var values []float64
	for _, c := range curves {
		for _, at := range c.points {
			values = append(values, at.Y)
		}
	}
	if p.scale == changeScale {
		format = formatChange
		values = append(values, -0.02, 0.05) // so that noise looks small, and 4% does not
	}
	ticks := yTicks(slices.Min(values), slices.Max(values), tickUnit, p.scale == logScale)
	x := axis{p.steps[0].x, p.steps[len(p.steps)-1].x, plotLeft + 14, plotRight - 14, p.logX}
	y := axis{ticks[0], ticks[len(ticks)-1], plotBottom, plotTop, p.scale == logScale}

	c := newChart(name, title, p.subtitle, narrowWidth)
	c.Height = max(plotHeight, plotTop+legendPitch*float64(len(curves)))
	for _, tick := range ticks {
		c.line("grid", point{plotLeft, y.place(tick)}, point{plotRight, y.place(tick)})
		c.text("end middle muted", plotLeft-6, y.place(tick), round(format(tick)))
	}
	// From the latest step back, label those that have room.
	next := math.Inf(1)
	for _, s := range slices.Backward(p.steps) {
		label := shorten(s.label, 10)
		if half := 3 * float64(max(len(label), len(s.secondLabel))+1); x.place(s.x)+half <= next {
			c.text("centre small", x.place(s.x), plotBottom+17, label)
			c.text("centre small muted", x.place(s.x), plotBottom+31, s.secondLabel)
			next = x.place(s.x) - half
		}
	}
	for i, curve := range curves {
		var placed []point
		for n, at := range curve.points {
			placed = append(placed, point{x.place(at.X), y.place(at.Y)})
			c.Dots = append(c.Dots, dot{curve.class, placed[n], curve.tips[n]})
		}
		c.line(curve.class, placed...)

		legend := plotTop + legendPitch*float64(i)
		c.line(curve.class, point{plotRight + 8, legend}, point{plotRight + 22, legend})
		c.text("middle", plotRight+27, legend, shorten(curve.name, 10))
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
// powers of ten, or even steps that include zero.
func yTicks(low, high, unit float64, log bool) (ticks []float64) {
	powerBelow := func(x float64) float64 { return unit * math.Pow(10, math.Floor(math.Log10(x/unit))) }
	span := high - min(low, 0)
	pitch := powerBelow(span)
	if span < 3*pitch {
		pitch /= 2
	} else if span > 6*pitch {
		pitch *= 2
	}
	for n := 0.0; len(ticks) < 2 || ticks[len(ticks)-1] < high; n++ {
		if log {
			ticks = append(ticks, powerBelow(low)*math.Pow(10, n))
		} else {
			ticks = append(ticks, (math.Floor(min(low, 0)/pitch)+n)*pitch)
		}
	}
	return ticks
}
