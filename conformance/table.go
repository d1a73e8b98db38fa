package conformance

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// table has a row for each case group and a column for each engine.
func (r *Report) table() [][]string {
	var rows [][]string
	add := func(label string, cell func(Result) string) {
		row := []string{label}
		for _, result := range r.Results {
			row = append(row, cell(result))
		}
		rows = append(rows, row)
	}
	add("group", func(r Result) string { return r.Engine })
	for _, group := range r.Groups() {
		add(group, func(r Result) string { return r.Tally(group).String() })
	}
	add("all", func(r Result) string { return r.Tally("").String() })
	add("skipped", func(r Result) string { return fmt.Sprint(r.Tally("").Skipped) })
	add("verdict", Result.Verdict)
	return rows
}

// terms names what a verdict on the engine holds for.
func (r Result) terms() string {
	terms := cmp.Or(r.Missing, r.Version, "no version")
	if r.AnyTies {
		terms += "; ties in any order"
	}
	return terms
}

func (r *Report) verdict() string {
	if r.OK() {
		return "PASS: onesort conformance suite " + r.Suite
	}
	return "FAIL: onesort conformance suite " + r.Suite
}

// WriteText writes every failure in full, then the table and the verdict.
func (r *Report) WriteText(w io.Writer) error {
	var b strings.Builder
	for _, result := range r.Results {
		for _, o := range result.Cases {
			if o.Status == Failed {
				fmt.Fprintf(&b, "FAIL %s %s\n%s\n", result.Engine, o.Case, indent(o.Fault.String()))
			}
		}
		for _, problem := range result.Problems {
			fmt.Fprintf(&b, "FAIL %s: %s\n\n", result.Engine, problem)
		}
	}
	columns := tabwriter.NewWriter(&b, 0, 0, 3, ' ', 0)
	for _, row := range r.table() {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // a Builder cannot fail
	b.WriteString("\n")
	for _, result := range r.Results {
		fmt.Fprintf(&b, "%s: %s\n", result.Engine, result.terms())
	}
	fmt.Fprintln(&b, r.verdict())
	_, err := io.WriteString(w, b.String())
	return err
}

// WriteMarkdown writes the table, the versions, and the cases that did not pass.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "# Conformance\n\n%s. A cell is cases passed of cases run. A program skips\n"+
		"the cases that need a feature which it does not declare.\n", r.verdict())
	markdownTable(&b, r.table())

	versions := [][]string{{"engine", "version"}}
	failures := [][]string{{"engine", "status", "cases", "reason"}}
	for _, result := range r.Results {
		versions = append(versions, []string{result.Engine, result.terms()})
		failures = append(failures, result.failureRows()...)
	}
	b.WriteString("\n## Versions\n")
	markdownTable(&b, versions)
	if len(failures) > 1 {
		b.WriteString("\n## Cases not passed\n")
		markdownTable(&b, failures)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// failureRows has one row for all the cases that fail for one reason.
func (r Result) failureRows() [][]string {
	var rows [][]string
	for _, problem := range r.Problems {
		rows = append(rows, []string{r.Engine, string(Failed), "", problem})
	}
	rowFor := map[string][]string{}
	for _, o := range r.Cases {
		reason := o.Reason
		if o.Status == Failed {
			reason = string(o.Fault.Property)
		} else if o.Status != Known {
			continue
		}
		if row := rowFor[reason]; row != nil {
			row[2] += ", " + o.Case
			continue
		}
		rowFor[reason] = []string{r.Engine, string(o.Status), o.Case, reason}
		rows = append(rows, rowFor[reason])
	}
	return rows
}

func markdownTable(b *strings.Builder, rows [][]string) {
	plain := strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", "&lt;", "[", `\[`, "*", `\*`, "`", "\\`", "\n", " ")
	b.WriteString("\n")
	for i, row := range rows {
		for _, cell := range row {
			b.WriteString("| " + plain.Replace(cell) + " ")
		}
		b.WriteString("|\n")
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
}
