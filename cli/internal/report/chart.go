package report

import "io"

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

const margin = 20

func newChart(name, title, subtitle string, width float64) chart {
	c := chart{Name: name, Title: title, Width: width}
	c.text("title", margin, 30, title)
	c.text("muted", margin, 49, shorten(subtitle, int(width/6.6)))
	return c
}

func (c *chart) text(class string, x, y float64, s string) {
	c.Texts = append(c.Texts, text{class, point{x, y}, s})
}

func (c *chart) line(class string, points ...point) {
	c.Lines = append(c.Lines, line{class, points})
}

func (c chart) fileName() string { return c.Name + ".svg" }

func (c chart) write(w io.Writer) error { return templates().ExecuteTemplate(w, "svg file", c) }
