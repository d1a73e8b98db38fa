// Package rows turns the lines of a text file into records: it decides a
// file's form from its first lines, then parses any run of whole lines by it.
package rows

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/onesort/onesort/engines"
)

// Options are what the user has said about the input. The zero value finds
// out everything.
type Options struct {
	Key, Value string // a column's number from 1, or its header name
	KeyType    engines.KeyType
	Values     ValueKind
	Separator  string
	Header     *bool
	Skip       int
	Thousands  string // the digit-group separator, or "none"
	Missing    Missing
}

// ValueKind says what a record's value is made of.
type ValueKind uint8

const (
	ValueBytes ValueKind = iota // the value column, untouched
	ValueLine                   // the whole line, without its end
	ValueNone                   // nothing; the file needs no value column
	ValueInt                    // the value column, read like an int key and given as -?[0-9]+
)

// Missing says what becomes of a row whose int is empty, NULL or the like.
type Missing uint8

const (
	MissingError Missing = iota
	MissingSkip
	MissingZero
)

// Validate reports the first option that no file could satisfy.
func (o Options) Validate() error {
	for _, column := range [][2]string{{"--key", o.Key}, {"--value", o.Value}} {
		flag, given := column[0], column[1]
		if n, err := strconv.Atoi(given); err == nil && n < 1 {
			return fmt.Errorf("%s %s: columns are numbered from 1", flag, given)
		}
		if isName(given) && o.Header != nil && !*o.Header {
			return fmt.Errorf("%s %s names a column, but --header=false says that columns have no names", flag, given)
		}
	}
	if o.Skip < 0 {
		return errors.New("--skip must not be negative")
	}
	if s := o.separator(); strings.ContainsAny(s, "\r\n\"") || !utf8.ValidString(s) {
		return fmt.Errorf("--separator %q: want UTF-8 text with no quote or line end", s)
	}
	if t := o.Thousands; t != "" && t != noThousands {
		r, size := utf8.DecodeRuneInString(t)
		if size != len(t) || r == utf8.RuneError || unicode.IsDigit(r) || unicode.IsLetter(r) || r == '+' || r == '-' {
			return fmt.Errorf("--thousands %q: want one mark, such as ',' or '.', or none", t)
		}
	}
	return nil
}

// separator returns o.Separator, which may be spelled as a shell makes easy.
func (o Options) separator() string {
	switch o.Separator {
	case "tab":
		return tab
	case "space":
		return spaces
	}
	if s, err := strconv.Unquote(`"` + o.Separator + `"`); err == nil {
		return s
	}
	return o.Separator
}

// namesColumn says whether a column is given by name, which takes a header.
func (o Options) namesColumn() bool { return isName(o.Key) || isName(o.Value) }

func isName(column string) bool {
	if column == "" {
		return false
	}
	_, err := strconv.Atoi(column)
	return err != nil
}

// needsColumn says whether values of this kind come from the value column.
func (k ValueKind) needsColumn() bool { return k == ValueBytes || k == ValueInt }
