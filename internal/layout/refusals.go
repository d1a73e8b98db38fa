package layout

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
)

// checkFile refuses a file that would give rows which the user did not ask for.
func (l *Layout) checkFile(f *file) error {
	if doubt := l.doubt(f); doubt != "" {
		return l.spec.Printer.Errorf("%s:%d: %s; say which columns to use with --key and --value: %s", f.Name, f.Line, doubt, f.ListColumns())
	}
	if l.spec.KeepLine && l.spec.OutputFormat == CSV && f.Separator == scan.Tab && width(f.Form) > 1 {
		return l.spec.Printer.Errorf("%s: --keep-line would write its tab-separated rows as they are, which is not CSV; "+
			"list the columns with --columns, or say --output-format tsv", f.Name)
	}
	if err := l.checkAgreement(f); err != nil {
		return err
	}
	return l.checkLeftOut(f)
}

// doubt returns the reason to distrust columns that the user did not choose, or "".
func (l *Layout) doubt(f *file) string {
	chosenKey := len(l.spec.Keys) > 0
	indexIsValue := l.spec.Value == "" && l.state.HasValue && f.value == 0 && len(f.Names) > len(f.keys)+1
	namesCount := func(column int) bool { return column < len(f.Names) && form.NamesCount(f.Names[column]) }
	switch {
	case len(f.Names) > 0 && f.Names[0] == "" && (!chosenKey || indexIsValue):
		return "the first column has no name, like an index"
	case chosenKey, f.Header == nil && f.Separator == scan.Tab: // Hadoop's own input
		return ""
	case namesCount(0):
		return "the count is in the first column, not the second"
	case !namesCount(1) && slices.ContainsFunc(f.filled(), func(column int) bool { return column > 1 }):
		return "there are more than two columns"
	}
	return ""
}

// filled returns the columns in which some sampled record has text.
func (f *file) filled() (columns []int) {
	for column := range width(f.Form) {
		if slices.ContainsFunc(f.Sample, func(record [][]byte) bool { return column < len(record) && len(bytes.TrimSpace(record[column])) > 0 }) {
			columns = append(columns, column)
		}
	}
	return columns
}

const otherDialect = "its separator or quoting differs from that of %s, so --keep-line cannot put their rows in one file"

// checkAgreement refuses a file whose rows are unsafe to mix with earlier ones.
func (l *Layout) checkAgreement(f *file) error {
	s, earlier := l.spec, l.earlier
	if earlier == nil {
		return nil
	}
	if s.KeepLine && (f.Separator != earlier.Separator || f.RowNames != earlier.RowNames) {
		return s.Printer.Errorf("%s: "+otherDialect, f.Name, earlier.Name)
	}
	if f.Header == nil || earlier.Header == nil || slices.EqualFunc(f.Names, earlier.Names, strings.EqualFold) {
		return nil
	}
	advice := "; say which to use with --key and --value"
	switch {
	case s.KeepLine:
		advice = ", so --keep-line cannot put their rows under one header, whatever --key says"
	case len(s.Keys) > 0 && !l.defaultValueMoved(f):
		return nil
	}
	return s.Printer.Errorf("%s: its columns (%s) differ from those of %s (%s)"+advice, f.Name, f.ListColumns(), earlier.Name, earlier.ListColumns())
}

// defaultValueMoved says whether the earlier file's default value column is
// somewhere else in f than f's own.
func (l *Layout) defaultValueMoved(f *file) bool {
	if l.spec.Value != "" || !l.state.HasValue {
		return false
	}
	at, err := f.Column(l.earlier.name(l.earlier.value))
	return err == nil && at != f.value
}

// checkLeftOut tells of columns that the user may not expect to lose, and does
// not let the output replace the only copy of them.
func (l *Layout) checkLeftOut(f *file) error {
	if l.spec.Reduce == Sum && l.spec.Value == "" && l.earlier == nil && len(f.filled()) > len(f.written) {
		l.noticef("%s: the sum is of column %s (see --value)", f.Name, f.label(f.value))
	}
	if l.spec.choosesColumns() {
		return nil
	}
	if l.replaces(f) {
		for column := range width(f.Form) {
			if !slices.Contains(f.written, column) {
				return l.spec.Printer.Errorf("%s: "+wouldLose, f.Name, "column "+f.label(column))
			}
		}
	}
	if l.saidLeftOut {
		return nil
	}
	const mostListed = 5
	var leftOut []string
	for _, column := range f.filled() {
		if !slices.Contains(f.written, column) {
			leftOut = append(leftOut, f.label(column))
		}
	}
	if n := len(leftOut); n > mostListed+1 {
		leftOut = append(leftOut[:mostListed], "and "+strconv.Itoa(n-mostListed)+" more")
	}
	if l.saidLeftOut = len(leftOut) > 0; l.saidLeftOut {
		l.noticef("%s: columns left out: %s (see --keep-line and --columns)", f.Name, strings.Join(leftOut, ", "))
	}
	return nil
}

const wouldLose = "the output would replace this file without %s; keep whole rows with --keep-line, or choose with --columns or --value"

func (l *Layout) replaces(f *file) bool { return l.spec.Replaces != nil && l.spec.Replaces(f.Name) }

// name returns a column's name in the header, or "".
func (f *file) name(column int) string {
	switch {
	case column == wholeRow:
		return string(f.Header)
	case column < len(f.Names):
		return f.Names[column]
	}
	return ""
}

// label returns a column's name or number for a message.
func (f *file) label(column int) string {
	if name := f.name(column); name != "" {
		return message.Show([]byte(name))
	}
	return strconv.Itoa(column + 1)
}
