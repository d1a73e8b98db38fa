package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/onesort/onesort/bench/results"
)

// A chart is shapes at their places, ready for the SVG template. Charts are
// drawn here because a plotting library loads its fonts when the program
// starts, which every sort would wait for.
type chart struct {
	Name          string // of its file; never taken from results
	Title         string
	Width, Height float64

	Bars  []box
	Lines []line
	Dots  []dot
	Texts []text
}

type point struct{ X, Y float64 }

// Each shape's Class picks its look from the style sheet.
type (
	box struct {
		Class               string
		X, Y, Width, Height float64
	}
	line struct {
		Class  string
		Points []point
	}
	dot struct {
		Class string
		point
		Tip string
	}
	text struct {
		Class string
		point
		Text string
	}
)

const (
	margin = 20

	// narrowWidth can be read on a phone, and fits twice on a page.
	narrowWidth = 400
)

func newChart(name, title, subtitle string, width float64) chart {
	c := chart{Name: name, Title: title, Width: width}
	c.text("title", margin, 30, title)
	c.text("muted", margin, 49, shorten(subtitle, int(width/6.4)))
	return c
}

func (c *chart) text(class string, x, y float64, s string) {
	c.Texts = append(c.Texts, text{class, point{x, y}, s})
}

func (c *chart) line(class string, points ...point) {
	c.Lines = append(c.Lines, line{class, points})
}

// colour returns the class of a program, which is the same in every chart of a run.
func colour(run *results.Run, program string) string {
	const colours = 12 // that the style sheet has
	i := slices.IndexFunc(run.Programs, func(p results.Program) bool { return p.Name == program })
	// The engines come first, so that they get the most distinct ones.
	own := slices.DeleteFunc(slices.Clone(run.Programs), func(p results.Program) bool { return p.Role != results.Own })
	if n := slices.Index(own, run.Program(program)); n >= 0 {
		return fmt.Sprint("s", n%colours)
	}
	return fmt.Sprint("s", (len(own)+i)%colours)
}

func (c chart) fileName() string { return c.Name + ".svg" }

func (c chart) write(w io.Writer) error { return templates().ExecuteTemplate(w, "svg file", c) }
