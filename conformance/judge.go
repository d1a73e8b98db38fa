package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// A judge names the property that a wrong output breaks.
type judge struct {
	key func(line string) string

	// candidates are the rows from which a limit or "unique" chooses, as
	// another order of ties would choose others. If nil, they are the wanted rows.
	candidates []string
}

func keyBefore(separator string) func(string) string {
	return func(line string) string {
		key, _, _ := strings.Cut(line, separator)
		return key
	}
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

// files compares outputs of the same number of files.
func (j judge) files(want, got []file) *Fault {
	var first *Fault
	for i := range want {
		f := j.rows(lines(want[i].data), lines(got[i].data))
		if f == nil {
			continue
		}
		if want[i].name != "" {
			f.Detail = want[i].name + ": " + f.Detail
		}
		// Tie order may be forgiven, so it must not hide a later part's fault.
		if first == nil || first.Property == TieOrder {
			first = f
		}
	}
	if first == nil || first.Property == TieOrder || first.Property == Order {
		return first
	}
	allWant, allGot := lines(joinFiles(want)), lines(joinFiles(got))
	if len(allWant) == len(allGot) && surplus(allGot, allWant) == 0 {
		first.Property, first.Detail = Partition, "rows are in the wrong part; "+first.Detail
	}
	return first
}

func (j judge) rows(want, got []string) *Fault {
	at := 0
	for at < len(want) && at < len(got) && want[at] == got[at] {
		at++
	}
	if at == len(want) && at == len(got) {
		return nil
	}
	f := j.classify(want, got)
	f.Detail += fmt.Sprintf("; the first difference is at row %d", at+1)
	f.Diff = diffAt(want, got, at)
	return f
}

func (j judge) classify(want, got []string) *Fault {
	candidates := j.candidates
	if candidates == nil {
		candidates = want
	}
	if len(got) == len(want) && surplus(got, candidates) == 0 {
		if slices.EqualFunc(want, got, func(a, b string) bool { return j.key(a) == j.key(b) }) {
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
func surplus(a, b []string) (n int) {
	left := make(map[string]int, len(b))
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
