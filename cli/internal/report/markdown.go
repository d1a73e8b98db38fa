package report

import (
	"fmt"
	"io"
	"strings"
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
			fmt.Fprintf(&b, "\n%s\n", escapeMarkdown(note))
		}
		if withCharts && len(s.Charts) > 0 {
			b.WriteString("\n")
			for _, c := range s.Charts {
				fmt.Fprintf(&b, "![%s](%s)\n", c.Title, c.fileName())
			}
		}
		for _, t := range s.Tables {
			b.WriteString("\n" + t.markdown())
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func (t table) markdown() string {
	var b strings.Builder
	writeRow := func(cells []string) { fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | ")) }

	var names, rules []string
	for _, c := range t.Columns {
		rule := "---"
		if c.Numeric {
			rule = "--:"
		}
		names, rules = append(names, escapeMarkdown(c.Name)), append(rules, rule)
	}
	writeRow(names)
	writeRow(rules)
	for _, r := range t.Rows {
		cells := make([]string, len(t.Columns))
		if r.Cells == nil {
			cells[0] = "**" + escapeMarkdown(r.Heading) + "**"
		}
		for i, cell := range r.Cells {
			cells[i] = escapeMarkdown(cell)
		}
		writeRow(cells)
	}
	return b.String()
}

// escapeMarkdown keeps text from becoming markup within a line.
func escapeMarkdown(text string) string {
	var b strings.Builder
	for _, r := range strings.TrimSpace(printable(text)) {
		if strings.ContainsRune("\\`*_[]<>|&~$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
