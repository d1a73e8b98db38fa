package layout

import (
	"bytes"
	"slices"

	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
)

func (b *builder) Lacks(row []byte, columns int) string {
	f, printf := b.file, b.spec.Printer.Sprintf
	if i := slices.IndexFunc(f.keys, func(column int) bool { return column >= columns }); i >= 0 {
		flag := string(b.plan.keys[i].Role)
		if columns == 1 {
			return printf("no key column %d in %s, which has no %s (see --separator and "+flag+")", f.keys[i]+1, message.Show(row), f.SeparatorName())
		}
		return printf("no key column %d in %s, which has %d columns (see "+flag+")", f.keys[i]+1, message.Show(row), columns)
	}
	if len(b.spec.Columns) > 0 {
		return printf("no column %d in %s (see --columns and --separator)", slices.Max(f.written)+1, message.Show(row))
	}
	return printf("no value column %d in %s (see --value, --separator and --keep-line)", f.value+1, message.Show(row))
}

// refuseSpecialFields finds the first written field that tsv cannot hold.
func (b *builder) refuseSpecialFields(s *strip) {
	for i, index := range b.written {
		key := slices.Index(b.keys, index)
		isTerm := b.plan.value == valueTerm && i == len(b.keys)
		switch {
		case index == wholeRow && b.file.Quoting != scan.NoQuotes:
			wholeRows.refuseSpecial(&s.Strip, s.column(index), b.spec.Printer)
		case index == wholeRow, s.table.Clean[index], isTerm, key >= 0 && !b.plan.keys[key].AnyText():
		default:
			b.format.refuseSpecial(&s.Strip, s.column(index), b.spec.Printer)
		}
	}
}

// wholeRows is the format of counted rows in tsv, which keep their own tabs.
var wholeRows = rowFormat{specials: [4]byte{'\n', '\r', '\n', '\r'}}

// refuseLongRows finds the first row that would take too much memory to copy.
func (b *builder) refuseLongRows(s *strip) {
	lines, limit := s.column(wholeRow), b.spec.LongestCopy
	if limit == 0 || len(b.copied)*int(lines[len(lines)-1].End-lines[0].Start) <= limit {
		return
	}
	for row := range lines {
		size := 0
		for _, index := range b.copied {
			size += s.column(index)[row].Len()
		}
		if size > limit {
			s.Refuse(row, b.spec.Printer.Sprintf("the row's keys and output fields are %d bytes, and at most %d can be copied (see --memory and --keep-line)", size, limit), true)
			return
		}
	}
}

// refuseWideRows finds the first row of a tab file that has a column past those written.
func (b *builder) refuseWideRows(s *strip) {
	for row, line := range s.column(wholeRow) {
		if bytes.Count(bytes.TrimRight(s.Bytes(line), "\t "), []byte(scan.Tab)) >= len(b.columns) {
			s.Refuse(row, b.spec.Printer.Sprintf(wouldLose, "this row's last columns"), true)
			return
		}
	}
}

// refuseQuotedRows finds the first row that would not mean the same with the
// quoting of an earlier file. Most rows do: a tab file's parts differ in their
// quoting merely because only the first has a header.
func (b *builder) refuseQuotedRows(s *strip) {
	opening := []byte(b.file.Separator + `"`)
	escapes := (b.file.Quoting|b.otherQuoting.Quoting)&scan.Escapes != 0
	for row, span := range s.column(wholeRow) {
		if line := s.Bytes(span); bytes.HasPrefix(line, []byte(`"`)) || bytes.Contains(line, opening) || escapes && bytes.Contains(line, []byte(`\`)) {
			s.Refuse(row, b.spec.Printer.Sprintf(otherDialect+" (see --quotes)", b.otherQuoting.Name), true)
			return
		}
	}
}
