package layout

import (
	"slices"

	"github.com/onesort/onesort/internal/message"
)

// Header returns what goes before the output's first row: a byte-order mark, a
// header with its line end, both, or nil. It is that of the first file with a
// header among those opened so far.
func (l *Layout) Header() (text []byte) {
	state := l.State()
	if state.BOM && l.format.csv {
		text = append(text, "\ufeff"...)
	}
	if state.Header != nil {
		text = append(append(text, state.Header...), '\n')
	}
	return text
}

// header returns the output's header for a file that has one. It is nil for
// the default columns in tsv, which are as Hadoop writes them.
func (l *Layout) header(f *file) ([]byte, error) {
	s := l.spec
	switch {
	case s.KeepLine:
		return f.Header, nil
	case !l.format.csv && len(s.Columns) == 0:
		return nil, nil
	}
	var names []string
	for _, column := range f.written {
		names = append(names, f.name(column))
	}
	if s.totals() {
		result := Count
		if s.Reduce == Sum {
			result = "sum_" + f.name(f.value)
		}
		names = slices.Insert(names[:len(f.keys)], l.resultPlace(len(f.keys)), result)
	}
	header := []byte{}
	for i, name := range names {
		if i > 0 {
			header = append(header, l.format.separator...)
		}
		if !l.format.csv && l.format.special([]byte(name)) {
			return nil, s.Printer.Errorf("%s:%d: the name "+notInTSV, f.Name, f.Line, message.Show([]byte(name)))
		}
		header = l.format.quoteFrom(append(header, name...), len(header))
	}
	return header, nil
}

// resultPlace returns how many of a row's keys go before its count or sum.
func (l *Layout) resultPlace(keys int) int {
	switch {
	case !l.spec.Rank:
		return keys
	case l.spec.Per != "":
		return 1
	}
	return 0
}
