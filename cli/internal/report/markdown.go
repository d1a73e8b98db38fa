package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/onesort/onesort/internal/table"
)

// WriteMarkdown writes the report's notes and tables.
func (r *Report) WriteMarkdown(w io.Writer) error { return r.writeMarkdown(w, false) }

// writeMarkdown shows the charts too if their files are written beside it.
func (r *Report) writeMarkdown(w io.Writer, withCharts bool) error {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n", title)
	for _, s := range r.sections {
		if len(s.Tables) == 0 && !withCharts {
			continue
		}
		fmt.Fprintf(&b, "\n## %s\n", s.Title)
		for _, note := range s.Notes {
			fmt.Fprintf(&b, "\n%s\n", table.EscapeMarkdown(note))
		}
		if withCharts && len(s.Charts) > 0 {
			b.WriteString("\n")
			for _, c := range s.Charts {
				fmt.Fprintf(&b, "![%s](%s)\n", c.Title, c.fileName())
			}
		}
		for _, t := range s.Tables {
			b.WriteString("\n" + t.Markdown())
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
