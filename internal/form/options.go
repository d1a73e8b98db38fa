package form

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
)

// Options are what the user has said about the input. The zero value finds out everything.
type Options struct {
	Separator string // may be an escape such as \t, or the word tab or space
	Quotes    string // "", "csv", "backslash" or "none"
	Header    *bool
	Skip      int // lines
	Thousands string

	// Names holds, for each column that is given by name, the spellings to try
	// in order: "price:desc", then "price".
	Names [][]string

	// NoSpaces says that a key is text, so that runs of spaces do not separate.
	NoSpaces bool

	Printer message.Printer `json:"-"`
}

var quotings = map[string]scan.Quoting{"none": scan.NoQuotes, "csv": scan.CSV, "backslash": scan.Backslash}

// Validate reports the first option that no file could satisfy. The thousands
// mark is left to those who read numbers.
func (o Options) Validate() error {
	if len(o.Names) > 0 && o.Header != nil && !*o.Header {
		return o.Printer.Errorf("%q names a column, but --header=false says that columns have no names", o.Names[0][0])
	}
	if o.Skip < 0 {
		return o.Printer.Errorf("--skip must not be negative")
	}
	if s := o.separator(); strings.ContainsAny(s, "\r\n\"") || !utf8.ValidString(s) {
		return o.Printer.Errorf("--separator %q: want UTF-8 text with no quote or line end", s)
	}
	if _, ok := quotings[o.Quotes]; !ok && o.Quotes != "" {
		return o.Printer.Errorf("--quotes %q: want csv, backslash or none", o.Quotes)
	}
	return nil
}

// separator returns o.Separator, which may be spelled as a shell makes easy.
func (o Options) separator() string {
	switch o.Separator {
	case "tab":
		return scan.Tab
	case "space":
		return scan.Spaces
	}
	if s, err := strconv.Unquote(`"` + o.Separator + `"`); err == nil {
		return s
	}
	return o.Separator
}
