package scan

import (
	"bytes"
	"strconv"
)

// Separators with a meaning of their own.
const (
	Tab    = "\t"
	Spaces = " " // stands for any run of spaces
)

// Quoting says how a field can hold a separator or a line end.
type Quoting uint8

const (
	NoQuotes  Quoting = 0             // it cannot: quotes and backslashes are ordinary bytes
	CSV       Quoting = 1             // within quotes, where "" is one quote (RFC 4180)
	Escapes   Quoting = 2             // after a backslash (MySQL)
	Backslash         = CSV | Escapes // both, so \" is one quote too (Spark)
)

// A Dialect says how text is cut into rows and fields. LF, CRLF and a lone CR
// each end a row.
type Dialect struct {
	Separator string
	Quoting   Quoting
}

// SeparatorName names the separator for a message.
func (d Dialect) SeparatorName() string {
	switch d.Separator {
	case Tab:
		return "tab"
	case Spaces:
		return "space"
	}
	return strconv.Quote(d.Separator)
}

// escapeSize returns the length of the escape that text starts with, or else 0.
// A backslash before an ordinary byte is no escape, so \N and C:\dir stay as they are.
func (d Dialect) escapeSize(text []byte) int {
	if d.Quoting&Escapes == 0 || len(text) < 2 || text[0] != '\\' {
		return 0
	}
	if c := text[1]; c == '\\' || c == '"' || c == d.Separator[0] {
		return 2
	}
	if size := lineEndSize(text[1:]); size > 0 {
		return 1 + size
	}
	return 0
}

// Unescape appends to dst the text that a field stands for, given its bytes
// without enclosing quotes.
func (d Dialect) Unescape(dst, field []byte, quoted bool) []byte {
	copied := 0
	for i := 0; i < len(field); i++ {
		if d.Quoting == CSV {
			if i += indexOrLen(field[i:], '"'); i == len(field) {
				break
			}
		}
		if c := field[i]; c == '"' && quoted || c == '\\' && d.escapeSize(field[i:]) > 0 {
			dst = append(dst, field[copied:i]...)
			i++
			copied = i
		}
	}
	return append(dst, field[min(copied, len(field)):]...)
}

func indexOrLen(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}

// IsBlank says whether a field has only spaces and tabs.
func IsBlank(field []byte) bool {
	for _, c := range field {
		if c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}
