package conformance

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/table"
)

// table has a row for each case group and a column for each engine.
func (r *Report) table() *table.Table {
	t := table.New("group")
	for _, result := range r.Results {
		t.Left(result.Engine)
	}
	add := func(label string, cell func(Result) string) {
		row := t.Add(label)
		for i, result := range r.Results {
			row.Cells[i+1] = cell(result)
		}
	}
	for _, group := range r.Groups() {
		add(group, func(r Result) string { return r.Tally(group).String() })
	}
	add("all", func(r Result) string { return r.Tally("").String() })
	add("required", func(r Result) string { return r.tally(func(o Outcome) bool { return o.Required }).String() })
	add("skipped", func(r Result) string { return fmt.Sprint(r.Tally("").Skipped) })
	add("verdict", Result.Verdict)
	return t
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

// WriteText writes one failure of each kind in full and names the others. Then
// it writes the table and the verdict.
func (r *Report) WriteText(w io.Writer) error {
	var b strings.Builder
	for _, result := range r.Results {
		for _, kind := range failuresByKind(result.Cases) {
			explained := max(0, slices.IndexFunc(kind, func(i int) bool { return result.Cases[i].Fault.Folder != "" }))
			o := result.Cases[kind[explained]]
			fmt.Fprintf(&b, "FAIL %s %s\n%s", result.Engine, o.Case, indent(o.Fault.String()))
			if others := slices.Delete(kind, explained, explained+1); len(others) > 0 {
				fmt.Fprintf(&b, "    the same kind of fault in %s:", count(len(others), "more case"))
				for _, i := range others {
					b.WriteString(" " + result.Cases[i].Case)
				}
				b.WriteString("\n")
			}
			b.WriteString("\n")
		}
		for _, problem := range result.Problems {
			fmt.Fprintf(&b, "FAIL %s: %s\n\n", result.Engine, problem)
		}
	}
	fmt.Fprintln(&b, r.table().Text())
	for _, result := range r.Results {
		fmt.Fprintf(&b, "%s: %s\n", result.Engine, result.terms())
	}
	fmt.Fprintln(&b, r.verdict())
	_, err := io.WriteString(w, b.String())
	return err
}

// WriteMarkdown writes the table, the versions, and the cases that did not pass.
func (r *Report) WriteMarkdown(w io.Writer) error {
	versions, failures := table.New("engine", "version"), table.New("engine", "status", "cases", "reason")
	for _, result := range r.Results {
		versions.Add(result.Engine, result.terms())
		result.addFailures(failures)
	}
	text := fmt.Sprintf("# Conformance\n\n%s. A cell is cases passed of cases run. A program skips\n"+
		"the cases that need a feature which it does not declare.\n\n%s\n## Versions\n\n%s", r.verdict(), r.table().Markdown(), versions.Markdown())
	if len(failures.Rows) > 0 {
		text += "\n## Cases not passed\n\n" + failures.Markdown()
	}
	_, err := io.WriteString(w, text)
	return err
}

// addFailures adds one row for all the cases that fail for one reason.
func (r Result) addFailures(t *table.Table) {
	for _, problem := range r.Problems {
		t.Add(r.Engine, string(Failed), "", problem)
	}
	cellsFor := map[string][]string{}
	for _, o := range r.Cases {
		reason := o.Reason
		if o.Status == Failed {
			reason = string(o.Fault.Property)
		} else if o.Status != Known {
			continue
		}
		if cells := cellsFor[reason]; cells != nil {
			cells[2] += ", " + o.Case
		} else {
			cellsFor[reason] = t.Add(r.Engine, string(o.Status), o.Case, reason).Cells
		}
	}
}
