// Package report turns benchmark results into Markdown, SVG charts and one
// self-contained HTML page.
//
// [New] lays the results out once, as sections of notes, charts and tables, and
// each format only renders those. Every name comes from a file that anyone may
// have written, so each format escapes all that it prints.
package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/conformance"
	"github.com/onesort/onesort/internal/table"
)

const title = "onesort benchmark results"

// A Report is results laid out for reading.
type Report struct {
	sections []section
}

type section struct {
	Title  string
	Notes  []string
	Charts []chart
	Panels []chart        // if not nil, the page shows these narrow parts of Charts, which a phone can read
	Tables []*table.Table // those without rows are left out
}

// Load is [New] on results files, and a conformance report unless its path is
// empty. It refuses an interrupted run.
func Load(paths []string, conformancePath string) (*Report, error) {
	var runs []*results.Run
	for _, path := range paths {
		run, err := results.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if run.Interrupted {
			return nil, fmt.Errorf("%s is not a whole run: it was interrupted, or lines are missing", path)
		}
		run.Version = cmp.Or(run.Version, filepath.Base(path))
		runs = append(runs, run)
	}
	if conformancePath == "" {
		return New(runs, nil), nil
	}
	file, err := os.Open(conformancePath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	conformed, err := conformance.ReadReport(io.LimitReader(file, results.MaxBytes))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", conformancePath, err)
	}
	return New(runs, conformed), nil
}

// New reports on the latest of one or more runs, with a trend if there are
// several, and with a table of conformance unless that is nil.
func New(runs []*results.Run, conformed *conformance.Report) *Report {
	runs = slices.Clone(runs)
	if !slices.ContainsFunc(runs, func(r *results.Run) bool { return r.Date.IsZero() }) {
		slices.SortStableFunc(runs, func(a, b *results.Run) int { return a.Date.Compare(b.Date) })
	}
	run := runs[len(runs)-1]

	var r Report
	for _, s := range []section{
		winnerSection(run),
		headlineSection(run),
		failureSection(run),
		targetSection(run),
		scalingSection(run),
		trendSection(runs),
		conformanceSection(conformed),
		remainderSection(run),
		methodSection(run),
	} {
		s.Tables = slices.DeleteFunc(s.Tables, func(t *table.Table) bool { return len(t.Rows) == 0 })
		if len(s.Charts)+len(s.Tables) > 0 {
			r.sections = append(r.sections, s)
		}
	}
	return &r
}

// WriteHeadline writes the chart of time by engine as SVG.
func (r *Report) WriteHeadline(w io.Writer) error {
	for _, c := range r.charts() {
		if c.Name == timeBars.name {
			return c.write(w)
		}
	}
	return errors.New("these results have no time to chart")
}

// WriteDir writes README.md, index.html and each chart's SVG file into dir.
func (r *Report) WriteDir(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	err := errors.Join(
		WriteFile(filepath.Join(dir, "README.md"), func(w io.Writer) error { return r.writeMarkdown(w, true) }),
		WriteFile(filepath.Join(dir, "index.html"), r.WriteHTML),
	)
	for _, c := range r.charts() {
		err = errors.Join(err, WriteFile(filepath.Join(dir, c.fileName()), c.write))
	}
	return err
}

// WriteFile puts what write writes, such as [Report.WriteHTML], in a file.
func WriteFile(path string, write func(io.Writer) error) error {
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}

func (r *Report) charts() []chart {
	var charts []chart
	for _, s := range r.sections {
		charts = append(charts, s.Charts...)
	}
	return charts
}
