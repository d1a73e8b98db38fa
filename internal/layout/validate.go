package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/keys"
)

// Validate reports the first option that no file could satisfy.
func (s Spec) Validate() error {
	return cmp.Or(s.keyOptions().Validate(), s.validateColumns(), s.validateOutput(), s.FormOptions().Validate())
}

func (s Spec) validateColumns() error {
	if s.Type != "" && !slices.Contains(keys.TypeNames(), s.Type) {
		return s.Printer.Errorf("--key-type %q: want one of %s", s.Type, strings.Join(keys.TypeNames(), ", "))
	}
	given := s.keys()
	for _, g := range given {
		key := g.plainest()
		switch at, byNumber := place(key.Column); {
		case key.Column == "":
			return s.Printer.Errorf(string(g.role)+" %q: want a column's name or number", key.Column)
		case byNumber && at < wholeRow:
			return s.Printer.Errorf(string(g.role)+" %s: columns are numbered from 1, and 0 is the whole row", key.Column)
		case byNumber && at == wholeRow && key.Type != keys.Text:
			return s.Printer.Errorf(string(g.role)+" 0:%s: column 0 is the whole row, which is text", key.Type)
		}
	}
	if at, byNumber := place(s.Value); byNumber && at < 0 {
		return s.Printer.Errorf("--value %s: columns are numbered from 1", s.Value)
	}
	for _, column := range s.Columns {
		if at, byNumber := place(column); byNumber && at < 0 || column == "" {
			return s.Printer.Errorf("--columns %q: want a name, or a number from 1", column)
		}
	}
	// A suffix may yet turn out to be part of a name, and then the type is not known.
	if len(given) > 1 || len(given[0].meanings) == 1 && given[0].plainest().Type != "" {
		return s.checkPlainKey(s.unsettled().columns(s))
	}
	return nil
}

// checkPlainKey refuses keys that a user's function or a hash would see as codes.
func (s Spec) checkPlainKey(columns []*keys.Column) error {
	var needer string
	switch {
	case keys.NewTuple(columns).Plain():
		return nil
	case s.Mapped:
		needer = "Job.Map"
	case s.Reduce == Custom:
		needer = "your own Job.Reduce"
	case s.Hashed:
		needer = "--partitioner hash"
	default:
		return nil
	}
	switch c := columns[0]; {
	case len(columns) > 1:
		return s.Printer.Errorf(needer+" needs one int or text key, and there are %d keys", len(columns))
	case c.Type == keys.Int:
		return s.Printer.Errorf(needer+" needs one int or text key, so it cannot go with --missing %s", s.Missing)
	default:
		return s.Printer.Errorf(needer+" needs one int or text key, and column %q is a %s", c.Column, c.Type)
	}
}

func (s Spec) validateOutput() error {
	errorf, hasColumns := s.Printer.Errorf, len(s.Columns) > 0
	switch {
	case s.OutputFormat != "" && s.OutputFormat != TSV && s.OutputFormat != CSV:
		return errorf("--output-format %q: want tsv or csv", s.OutputFormat)
	case strings.ContainsAny(s.OutputSeparator, "\r\n"):
		return errorf("the output separator must not hold a line end")
	case s.OutputFormat == CSV && strings.Contains(s.OutputSeparator, `"`):
		return errorf("with --output-format csv, the output separator must not hold a quote")
	case s.Rank && !s.totals():
		return errorf("--rank orders by a result, so it needs --reduce count or sum")
	case s.Rank && s.Merge:
		return errorf("--rank cannot go with --merge, which writes rows in the order of their keys")
	case s.KeepLine && s.totals():
		return errorf("--keep-line cannot go with --reduce count or sum, whose rows are not input rows")
	case s.KeepLine && hasColumns:
		return errorf("--keep-line cannot go with --columns")
	case s.KeepsLine() && (hasColumns || s.totals()):
		return errorf("column 0 implies --keep-line, so it cannot go with --columns or --reduce sum")
	case hasColumns && s.Value != "":
		return errorf("--value cannot go with --columns, which lists every column to write")
	case hasColumns && s.totals():
		return errorf("--columns cannot go with --reduce count or sum, whose rows are the keys and a result")
	}
	return nil
}
