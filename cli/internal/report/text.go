package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/onesort/onesort/bench/results"
)

// WriteComparison writes a run's times, failures and targets for a terminal.
func WriteComparison(w io.Writer, run *results.Run) error {
	times := section{Tables: []table{caseTable(run, run.Workloads)}, Notes: []string{samplesNote(run)}}
	var parts []string
	for _, s := range []section{times, failureSection(run), targetSection(run)} {
		if t := s.Tables[0]; len(t.Rows) > 0 {
			parts = append(parts, t.text())
			for _, note := range s.Notes {
				parts = append(parts, strings.ReplaceAll(note, ". ", ".\n")+"\n")
			}
		}
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// text aligns the columns itself: tabwriter cannot align some left and some
// right, nor keep them aligned across a heading.
func (t table) text() string {
	var head row
	for _, c := range t.Columns {
		head.Cells = append(head.Cells, c.Name)
	}
	rows := append([]row{head}, t.Rows...)
	widths := make([]int, len(t.Columns))
	for _, r := range rows {
		for i, cell := range r.Cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}

	var b strings.Builder
	for _, r := range rows {
		var cells []string
		if r.Cells == nil {
			b.WriteString("\n")
			cells = []string{r.Heading}
		}
		for i, cell := range r.Cells {
			layout := "%-*s"
			if t.Columns[i].Numeric {
				layout = "%*s"
			}
			cells = append(cells, fmt.Sprintf(layout, widths[i], cell))
		}
		b.WriteString(strings.TrimRight(printable(strings.Join(cells, "  ")), " ") + "\n")
	}
	return b.String()
}
