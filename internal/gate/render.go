package gate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/onesort/onesort/internal/table"
)

// verdictWords has the verdicts in the order of a report: the worst first.
var verdictWords = []struct {
	verdict Verdict
	word    string
}{
	{Regression, "regressed"}, {Undecided, "undecided"}, {Improvement, "improved"},
	{Pass, "passed"}, {Added, "new"}, {Retired, "retired"},
}

// Text formats the report for a terminal. The verdict is its last line.
// Unless it is verbose, it only counts the comparisons that simply passed.
func (r *Report) Text(verbose bool) string {
	var out strings.Builder
	for _, t := range r.tables(verbose) {
		out.WriteString(t.Text() + "\n")
	}
	for _, note := range r.notes(verbose) {
		first, details, _ := strings.Cut(note, "\n")
		fmt.Fprintf(&out, "- %s\n%s", table.Printable(first), indent(details, "    "))
	}
	verdict, tally := r.headline()
	fmt.Fprintf(&out, "%s: %s\n", strings.ToUpper(verdict), tally)
	return out.String()
}

// Markdown formats the report for a pull request or a job summary.
func (r *Report) Markdown(verbose bool) string {
	var out strings.Builder
	verdict, tally := r.headline()
	fmt.Fprintf(&out, "### Performance gate: %s\n\n%s.\n\n", verdict, tally)
	for _, t := range r.tables(verbose) {
		out.WriteString(t.Markdown() + "\n")
	}
	for _, note := range r.notes(verbose) {
		first, details, _ := strings.Cut(note, "\n")
		fmt.Fprintf(&out, "- %s\n", table.EscapeMarkdown(first))
		if details != "" { // an indented code block, which no text can end
			fmt.Fprintf(&out, "\n%s\n", indent(details, "      "))
		}
	}
	return out.String()
}

func indent(text, margin string) (indented string) {
	for line := range strings.Lines(text) {
		indented += strings.TrimRight(margin+table.Printable(strings.ReplaceAll(line, "\t", "    ")), " ") + "\n"
	}
	return indented
}

func (r *Report) tables(verbose bool) []*table.Table {
	tables := []*table.Table{r.comparisonTable(verbose), r.causeTable(), r.stepTable()}
	return slices.DeleteFunc(tables, func(t *table.Table) bool { return len(t.Rows) == 0 })
}

func (r *Report) comparisonTable(verbose bool) *table.Table {
	t := table.New("benchmark", "unit").Right("old", "new", "change", "interval", "samples").Left("verdict")
	if r.Paired {
		t.Left("method")
	}
	label, shown := r.labeller(), r.distinct()
	for _, kind := range verdictWords {
		for _, c := range shown {
			if c.Verdict != kind.verdict || (c.Verdict == Pass && !verbose) {
				continue
			}
			verdict := string(c.Verdict)
			if c.Verdict == Regression {
				verdict = fmt.Sprintf("REGRESSION (over %v)", c.Threshold)
			}
			t.Add(label(c.Benchmark), c.Unit, formatValue(c.Old, c.Unit), formatValue(c.New, c.Unit),
				formatChange(c.Change), c.interval(), fmt.Sprintf("%d+%d", c.OldSamples, c.NewSamples), verdict, c.Method)
		}
	}
	return t
}

func (r *Report) causeTable() *table.Table {
	t, label := table.New("benchmark").Right("gained").Left("unit", "in function", "at"), r.labeller()
	for _, c := range r.Comparisons {
		for _, cause := range c.Causes {
			t.Add(label(c.Benchmark), "+"+formatValue(cause.Gain, cause.Unit), cause.Unit, path.Base(cause.Function), fmt.Sprintf("%s:%d", cause.File, cause.Line))
		}
	}
	return t
}

func (r *Report) stepTable() *table.Table {
	t, label := table.New("benchmark", "unit").Right("change", "share").Left("came in with"), r.labeller()
	for _, s := range r.Steps {
		where := strings.TrimSpace(fmt.Sprintf("%.12s %s", s.ID, s.Subject))
		if s.Commits > 1 || s.Verdict != Regression {
			where = fmt.Sprintf("%.12s..%.12s (%s)", s.After, cmp.Or(s.ID, "work tree"), plural(s.Commits, "commit"))
		}
		share := "-"
		if s.Verdict != Regression {
			reason, _, _ := strings.Cut(s.Reason, "\n")
			where = "undecided for " + where + ": " + reason
		} else if finite(float64(s.Share)) {
			share = fmt.Sprintf("%.0f%%", 100*s.Share)
		}
		t.Add(label(s.Benchmark), s.Unit, formatChange(s.Change), share, where)
	}
	return t
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (r *Report) headline() (verdict, tally string) {
	var counts []string
	shown := Report{Comparisons: r.distinct()}
	for _, kind := range verdictWords {
		if n := shown.count(kind.verdict); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, kind.word))
		}
	}
	if len(r.Unchanged) > 0 {
		counts = append(counts, plural(len(r.Unchanged), "package")+" unchanged")
	}
	tally = cmp.Or(strings.Join(counts, ", "), "0 compared")
	if r.Verdict == Undecided {
		return "cannot judge", tally
	}
	return string(r.Verdict), tally
}

// notes gives the problems, then each reason once, however many comparisons
// share it, and then the rest. Lines after a note's first are a log or a stack.
func (r *Report) notes(verbose bool) []string {
	mostNames, mostNotes := 3, 10
	if verbose {
		mostNames, mostNotes = math.MaxInt, math.MaxInt
	}
	var reasons []string
	names, methods := map[string][]string{}, map[string][]Benchmark{}
	label := r.labeller()
	for _, c := range r.distinct() {
		if c.Reason != "" {
			reasons = append(reasons, c.Reason)
			names[c.Reason] = append(names[c.Reason], label(c.Benchmark))
		}
		if c.Method != "" {
			methods[c.Method] = append(methods[c.Method], c.Benchmark)
		}
	}

	notes := slices.Clone(abridge(r.Problems, mostNotes))
	for _, reason := range union(reasons, nil) {
		notes = append(notes, strings.Join(abridge(union(names[reason], nil), mostNames), ", ")+": "+reason)
	}
	notes = append(notes, abridge(r.Notes, mostNotes)...)
	if len(r.Unchanged) > 0 {
		notes = append(notes, "unchanged, so not measured: "+strings.Join(abridge(r.Unchanged, mostNotes), ", "))
	}
	for _, method := range slices.Sorted(maps.Keys(methods)) {
		notes = append(notes, plural(len(union(methods[method], nil)), "benchmark")+" measured "+method)
	}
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
// The last part of its path is enough, unless another ends in the same.
func (r *Report) labeller() func(Benchmark) string {
	packages, endings := map[string]bool{}, map[string]int{}
	for _, c := range r.Comparisons {
		if !packages[c.Package] {
			packages[c.Package] = true
			endings[path.Base(c.Package)]++
		}
	}
	return func(b Benchmark) string {
		switch {
		case len(packages) < 2 || b.Package == "":
			return b.Name
		case endings[path.Base(b.Package)] == 1:
			return path.Base(b.Package) + "." + b.Name
		}
		return b.Package + "." + b.Name
	}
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
