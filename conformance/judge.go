package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// A judge names the property that a wrong output breaks.
type judge struct {
	want [][]row // for each file

	// candidates are the rows from which a limit or "unique" chooses, as another
	// order of ties would choose others.
	candidates []row
}

func keyedBefore(separator string, lines []string) []row {
	rows := make([]row, len(lines))
	for i, line := range lines {
		key, _, _ := strings.Cut(line, separator)
		rows[i] = row{Text: line, Key: key}
	}
	return rows
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

func texts(rows []row) []string {
	texts := make([]string, len(rows))
	for i, r := range rows {
		texts[i] = r.Text
	}
	return texts
}

// cut cuts an output into rows. A line joins the next if a candidate goes on after it.
func (j judge) cut(text string) (rows []string) {
	openings := map[string]bool{}
	for _, r := range j.candidates {
		for i := range len(r.Text) - 1 {
			if r.Text[i] == '\n' {
				openings[r.Text[:i+1]] = true
			}
		}
	}
	for line := range strings.Lines(text) {
		if last := len(rows) - 1; last >= 0 && openings[rows[last]] {
			rows[last] += line
		} else {
			rows = append(rows, line)
		}
	}
	return rows
}

// files judges an output that has the right number of files.
func (j judge) files(got []file) *Fault {
	var first *Fault
	for i, want := range j.want {
		f := j.rows(want, j.cut(got[i].data))
		if f == nil {
			continue
		}
		if got[i].name != "" {
			f.Detail = got[i].name + ": " + f.Detail
		}
		// Tie order may be forgiven, so it must not hide a later part's fault.
		if first == nil || first.Property == TieOrder {
			first = f
		}
	}
	if first == nil || first.Property == TieOrder || first.Property == Order {
		return first
	}
	allWant, allGot := texts(slices.Concat(j.want...)), j.cut(joinFiles(got))
	if len(allWant) == len(allGot) && surplus(allGot, allWant) == 0 {
		first.Property, first.Detail = Partition, "rows are in the wrong part; "+first.Detail
	}
	return first
}

func (j judge) rows(wanted []row, got []string) *Fault {
	want, at := texts(wanted), 0
	for at < len(want) && at < len(got) && want[at] == got[at] {
		at++
	}
	if at == len(want) && at == len(got) {
		return nil
	}
	f := j.classify(wanted, got)
	f.Detail += fmt.Sprintf("; the first difference is at row %d", at+1)
	f.Diff = diffAt(want, got, at)
	return f
}

func (j judge) classify(wanted []row, got []string) *Fault {
	want := texts(wanted)
	if len(got) == len(want) && surplus(got, texts(j.candidates)) == 0 {
		// A row need not show its key, so each is given the key that belongs in its place.
		placed := slices.Clone(wanted)
		for i := range placed {
			placed[i].Text = got[i]
		}
		if surplus(placed, j.candidates) == 0 {
			return faultf(TieOrder, "rows with equal keys are not in input order")
		}
		return faultf(Order, "keys are out of order")
	}
	lost, extra := surplus(want, got), surplus(got, want)
	switch {
	case extra == 0:
		return faultf(LostRows, "the output lacks %d of %s", lost, count(len(want), "row"))
	case lost == 0:
		return faultf(ExtraRows, "the output has %s too many", count(extra, "row"))
	}
	return faultf(ChangedRows, "the output has %s in place of %d of the %d wanted", count(extra, "other row"), lost, len(want))
}

// surplus counts the rows of a that have no counterpart in b.
func surplus[Row comparable](a, b []Row) (n int) {
	left := make(map[Row]int, len(b))
	for _, line := range b {
		left[line]++
	}
	for _, line := range a {
		if left[line]--; left[line] < 0 {
			n++
		}
	}
	return n
}

const (
	diffContext = 2  // rows shown on each side of the first difference
	shownBytes  = 72 // of a long row
)

// A shownRow makes go-cmp give each row a line of its own.
type shownRow string

func diffAt(want, got []string, at int) string {
	// Long rows are shown from just before the byte where they part.
	from := 0
	if at < len(want) && at < len(got) {
		for from < min(len(want[at]), len(got[at])) && want[at][from] == got[at][from] {
			from++
		}
	}
	window := func(rows []string) []shownRow {
		shown := []shownRow{}
		for _, line := range rows[max(at-diffContext, 0):min(at+diffContext+1, len(rows))] {
			shown = append(shown, shownRow(excerpt(line, from-shownBytes/2)))
		}
		return shown
	}
	// go-cmp mixes in no-break spaces at random, which would unsettle reports.
	diff := cmp.Diff(window(want), window(got), cmp.Comparer(func(a, b shownRow) bool { return a == b }))
	return strings.NewReplacer("\u00a0", " ", "conformance.shownRow", "row").Replace(diff)
}

// excerpt shortens a long line to the bytes from an offset on.
func excerpt(line string, from int) string {
	if len(line) <= shownBytes {
		return line
	}
	from = max(min(from, len(line)-shownBytes), 0)
	shown := line[from : from+shownBytes]
	if from > 0 {
		shown = "..." + shown
	}
	if from+shownBytes < len(line) {
		shown += "...\n"
	}
	return shown
}
