package rows

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Form is all that is needed to parse any run of a file's lines. It does not
// change once [Detect] has returned it, and it survives encoding/json.
type Form struct {
	Start  int    // bytes of the head before the first row to parse
	Lines  int    // lines in those bytes
	Header []byte // the header line without its end; nil if there is none
	Notice string // what was skipped, for the user, with the file's name; or ""

	Name    string
	Options Options
	Dialect
	Key, Value int // columns, from 0
	Width      int // the fields that every row must have; 0 for any number

	// Stray is the first row, if it is neither a record nor known as a header.
	Stray []byte

	// Printed allows only what a job writes: no blank row and, unless values
	// are whole lines, a key, the separator and a value, with plain integers.
	Printed bool
}

// Empty says whether the head had no header and no row. If the file goes on,
// detect again from f.Start, with f.Lines fewer to skip.
func (f *Form) Empty() bool { return f.Separator == "" }

// Agrees returns an error if f's rows are unsafe to mix with those of an
// earlier file: the first that had a header, or else the first that had a row.
func (f *Form) Agrees(earlier *Form) error {
	if f.Empty() || earlier == nil || earlier.Empty() {
		return nil
	}
	keepLine := f.Options.Values == ValueLine
	if keepLine && f.Dialect != earlier.Dialect {
		return fmt.Errorf("%s: its separator or quoting differs from that of %s, so --keep-line cannot put their rows in one file",
			f.Name, earlier.Name)
	}
	if f.Header == nil || earlier.Header == nil {
		return nil
	}
	names, earlierNames := f.names(f.Header), earlier.names(earlier.Header)
	if slices.EqualFunc(names, earlierNames, strings.EqualFold) {
		return nil
	}

	differ := fmt.Sprintf("%s: its columns (%s) differ from those of %s (%s)",
		f.Name, listColumns(names), earlier.Name, listColumns(earlierNames))
	switch {
	case keepLine:
		return errors.New(differ + ", so --keep-line cannot put their rows under one header, whatever --key says")
	case f.Options.Key == "":
		return errors.New(differ + "; say which to use with --key and --value")
	case f.Options.Value == "" && f.Options.Values.needsColumn() && earlier.Value < len(earlierNames):
		if moved := indexFold(names, earlierNames[earlier.Value]); moved >= 0 && moved != f.Value {
			return errors.New(differ + "; say which to use with --key and --value")
		}
	}
	return nil
}
