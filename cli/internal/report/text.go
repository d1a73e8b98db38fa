package report

import (
	"io"
	"strings"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/table"
)

// WriteComparison writes a run's times, failures and targets for a terminal.
func WriteComparison(w io.Writer, run *results.Run) error {
	times := section{Tables: []*table.Table{caseTable(run, run.Workloads)}, Notes: []string{samplesNote(run)}}
	var parts []string
	for _, s := range []section{times, failureSection(run), targetSection(run)} {
		if t := s.Tables[0]; len(t.Rows) > 0 {
			parts = append(parts, t.Text())
			for _, note := range s.Notes {
				parts = append(parts, strings.ReplaceAll(note, ". ", ".\n")+"\n")
			}
		}
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}
