package layout

import (
	"slices"

	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/scan"
)

// A file is an input's form, and the places of the job's columns in it.
type file struct {
	*form.Form
	keys    []int
	value   int   // even if the job takes none
	written []int // the fields of an output row; for a count or sum, those that are read
}

// settleNames decides what the text of each key means, now that there are names.
func (l *Layout) settleNames(f *form.Form) {
	for i, key := range l.spec.keys() {
		if at := slices.IndexFunc(key.meanings, func(k keys.Key) bool { return f.Has(k.Column) }); at >= 0 {
			l.state.Keys[i].Key = key.meanings[at]
		}
	}
	// Several keys may be all that a file has. With one, a missing value is a sign
	// of a wrong separator.
	if file, err := l.locate(f); err == nil && len(file.keys) > 1 && l.spec.Value == "" && l.spec.Reduce != Sum {
		l.state.HasValue = l.state.HasValue && file.value < width(f)
	}
	l.state.Named = true
}

// width returns the most columns that the file is known to have.
func width(f *form.Form) int {
	n := max(f.Width, len(f.Names))
	for _, fields := range f.Sample {
		n = max(n, len(fields))
	}
	return n
}

// locate finds the job's columns in a file.
func (l *Layout) locate(f *form.Form) (_ *file, err error) {
	find := func(flag, column string) int {
		at, byNumber := place(column)
		if !byNumber && err == nil {
			if at, err = f.Column(column); err != nil {
				err = l.spec.Printer.Errorf("%s:%d: "+flag+": %w", f.Name, f.Line, err)
			}
		}
		return at
	}
	found := &file{Form: f}
	for _, key := range l.state.Keys {
		found.keys = append(found.keys, find(string(key.Role), key.Column))
	}
	if l.spec.Value != "" {
		found.value = find("--value", l.spec.Value)
	} else {
		for slices.Contains(found.keys, found.value) {
			found.value++
		}
	}
	for _, column := range l.spec.Columns {
		found.written = append(found.written, find("--columns", column))
	}
	if len(l.spec.Columns) == 0 && !l.spec.KeepLine {
		if found.written = slices.Clone(found.keys); l.state.HasValue {
			found.written = append(found.written, found.value)
		}
	}
	return found, err
}

// sample returns the sampled fields of one column.
func (f *file) sample(column int) (fields [][]byte) {
	for _, record := range f.Sample {
		if column >= 0 && column < len(record) {
			fields = append(fields, record[column])
		}
	}
	return fields
}

// settleTypes learns the keys' types and notation from a file, if it has records.
func (l *Layout) settleTypes(f *file) error {
	if len(f.Sample) == 0 {
		return nil
	}
	s, state := l.spec, l.state
	state.Keys = slices.Clone(state.Keys)
	for i := range state.Keys {
		key := &state.Keys[i]
		key.Options = s.keyOptions()
		if err := key.Settle(f.sample(f.keys[i])); err != nil {
			return s.Printer.Errorf("%s: %w", f.Name, err)
		}
		if key.Found && key.AnyText() && f.Separator == scan.Spaces && s.Form.Separator == "" {
			return s.Printer.Errorf("%s: column %q is text, which may itself hold spaces; if spaces separate the columns, say --separator space", f.Name, key.Column)
		}
	}
	if err := s.checkPlainKey(state.columns(s)); err != nil {
		return err
	}
	if s.Reduce == Sum {
		state.Sum.Options = s.keyOptions()
		if err := state.Sum.Settle(f.sample(f.value)); err != nil {
			return err
		}
	}
	state.Typed = true
	l.state = state
	for _, key := range state.Keys {
		if finding := key.Finding(); finding != "" {
			l.noticef("%s: column %q is read as %s", f.Name, key.Column, finding)
		}
	}
	return nil
}

func (l *Layout) noticef(format string, args ...any) {
	if l.spec.Notice != nil {
		l.spec.Notice(l.spec.Printer.Sprintf(format, args...))
	}
}
