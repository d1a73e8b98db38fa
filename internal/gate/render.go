package gate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/onesort/onesort/internal/table"
)

// Text formats the report for a terminal. The verdict is its last line.
func (r *Report) Text() string {
	var out strings.Builder
	if len(r.Comparisons) > 0 {
		out.WriteString(r.table(r.Comparisons).Text() + "\n")
	}
	for _, note := range r.notes() {
		fmt.Fprintf(&out, "- %s\n", table.Printable(note))
	}
	verdict, tally := r.headline()
	fmt.Fprintf(&out, "%s: %s\n", strings.ToUpper(verdict), tally)
	return out.String()
}

// Markdown formats the report for a pull request or a job summary.
// The comparisons that need no attention are folded away.
func (r *Report) Markdown() string {
	var out strings.Builder
	verdict, tally := r.headline()
	fmt.Fprintf(&out, "### Performance gate: %s\n\n%s.\n", verdict, tally)

	var notable, routine []Comparison
	for _, c := range r.Comparisons {
		if c.Verdict == Pass {
			routine = append(routine, c)
		} else {
			notable = append(notable, c)
		}
	}
	if len(notable) > 0 {
		out.WriteString("\n" + r.table(notable).Markdown())
	}
	if notes := r.notes(); len(notes) > 0 {
		out.WriteString("\n")
		for _, note := range notes {
			fmt.Fprintf(&out, "- %s\n", table.EscapeMarkdown(note))
		}
	}
	if len(routine) > 0 {
		fmt.Fprintf(&out, "\n<details><summary>%d passed</summary>\n\n%s\n</details>\n", len(routine), r.table(routine).Markdown())
	}
	return out.String()
}

func (r *Report) headline() (verdict, tally string) {
	var counts []string
	for _, kind := range []struct {
		verdict Verdict
		word    string
	}{
		{Regression, "regressed"}, {Undecided, "undecided"}, {Improvement, "improved"},
		{Pass, "passed"}, {Added, "new"}, {Retired, "retired"},
	} {
		if n := r.count(kind.verdict); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, kind.word))
		}
	}
	if len(counts) == 0 {
		counts = []string{"0 compared"}
	}
	if r.Verdict == Undecided {
		return "cannot judge", strings.Join(counts, ", ")
	}
	return string(r.Verdict), strings.Join(counts, ", ")
}

// notes gives each reason once, however many comparisons share it, and then
// the problems.
func (r *Report) notes() []string {
	const maxProblems = 10

	var reasons []string
	names := map[string][]string{}
	label := r.labeller()
	for _, c := range r.Comparisons {
		if c.Reason != "" {
			reasons = append(reasons, c.Reason)
			names[c.Reason] = append(names[c.Reason], label(c.Benchmark))
		}
	}
	var notes []string
	for _, reason := range union(reasons, nil) {
		notes = append(notes, Abridge(union(names[reason], nil))+": "+reason)
	}
	notes = append(notes, abridge(r.Problems, maxProblems)...)
	notes = append(notes, abridge(r.Notes, maxProblems)...)
	if !r.Paired && r.count(Regression) > 0 {
		notes = append(notes, "the sides were not interleaved, so a change in the machine can look like one in the code; --base tells them apart")
	}
	return notes
}

// Abridge joins the first few names, and counts the rest.
func Abridge(names []string) string { return strings.Join(abridge(names, 3), ", ") }

func abridge(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	return append(slices.Clone(items[:limit]), fmt.Sprintf("and %d more", len(items)-limit))
}

// labeller names benchmarks, with their package if the report has several.
func (r *Report) labeller() func(Benchmark) string {
	several := slices.ContainsFunc(r.Comparisons, func(c Comparison) bool { return c.Package != r.Comparisons[0].Package })
	return func(b Benchmark) string {
		if several && b.Package != "" {
			return b.Package + "." + b.Name
		}
		return b.Name
	}
}

func (r *Report) table(comparisons []Comparison) *table.Table {
	label := r.labeller()
	t := table.New("benchmark", "unit").Right("old", "new", "change", "interval", "samples").Left("verdict")
	for _, c := range comparisons {
		verdict := string(c.Verdict)
		if c.Verdict == Regression {
			verdict = fmt.Sprintf("REGRESSION (over %v)", c.Threshold)
		}
		t.Add(
			label(c.Benchmark), c.Unit, formatValue(c.Old, c.Unit), formatValue(c.New, c.Unit),
			formatChange(c.Change), c.interval(), fmt.Sprintf("%d+%d", c.OldSamples, c.NewSamples), verdict,
		)
	}
	return t
}

func (c Comparison) interval() string {
	switch {
	case c.Exact:
		return "exact"
	case math.IsNaN(float64(c.Change)):
		return "-"
	}
	return formatChange(c.Low) + " to " + formatChange(c.High)
}

func formatValue(value Number, unit string) string {
	if math.IsNaN(float64(value)) {
		return "-"
	}
	return benchunit.Scale(float64(value), benchunit.ClassOf(unit))
}

func formatChange(change Number) string {
	if math.IsNaN(float64(change)) {
		return "-"
	}
	return fmt.Sprintf("%+.1f%%", 100*float64(change))
}
