package rows

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// A fault is the reason why a line is a bad row.
type fault struct {
	cause string
	fatal bool
}

// faultf describes a bad row. The first row of a file may be no row at all.
func (f *Form) faultf(line []byte, format string, args ...any) *fault {
	cause := fmt.Sprintf(format, args...)
	switch {
	case bytes.IndexByte(line, 0) >= 0:
		cause += "; its zero bytes suggest a binary file, or UTF-16 with no byte-order mark"
	case f.Stray != nil && bytes.Equal(line, f.Stray):
		cause += "; if it is a header or a title, say --header or --skip"
	}
	return &fault{cause: cause}
}

func undetected() *fault {
	return &fault{"too many lines before this one are blank or skipped to tell the file's form", true}
}

func openQuote(line []byte) *fault {
	return &fault{fmt.Sprintf("a quote is still open at the end of %s; a field cannot span lines", Show(line)), true}
}

func (f *Form) noKey(line []byte, fields int) *fault {
	if fields == 1 {
		return f.faultf(line, "no key column %d in %s, which has no %s (see --separator and --key)", f.Key+1, Show(line), f.separatorName())
	}
	return f.faultf(line, "no key column %d in %s, which has %d columns (see --key)", f.Key+1, Show(line), fields)
}

func (f *Form) noValue(line []byte) *fault {
	return f.faultf(line, "no value column %d in %s (see --value, --separator and --keep-line)", f.Value+1, Show(line))
}

func (f *Form) wrongWidth(line []byte, fields int) *fault {
	return f.faultf(line, "%s has %d fields where the first record has %d; one may hold a stray %s (see --separator)",
		Show(line), fields, f.Width, f.separatorName())
}

func (f *Form) badInt(role string, line, text []byte, is reading) *fault {
	var why, otherKeys string
	if role == "key" {
		otherKeys = " (see --key and --key-type text)"
	}
	switch {
	case is == missing:
		why = "is missing (see --missing skip or zero)"
	case is == ambiguous:
		mark := text[max(bytes.IndexAny(text, ",."), 0)]
		why = fmt.Sprintf("is ambiguous: say --thousands '%c' if that mark groups digits, or else --thousands none", mark)
	case is == fraction:
		why = "is not a whole number" + otherKeys
	case is == outOfRange:
		why = "is beyond the range of int64" + otherKeys
	case is == badlyGrouped, isDigitsWith(text, " '’_,.\u00a0\u202f"):
		why = "is not an integer (see --thousands)"
	case isDigitsWith(text, "−－()"), isDigitsWith(bytes.TrimSuffix(text, []byte("-")), ""):
		why = `is not an integer; a negative one starts with an ASCII "-"`
	default:
		why = "is not an integer" + otherKeys
	}
	return f.faultf(line, "the %s %s %s", role, Show(text), why)
}

// isDigitsWith says whether text has digits, and nothing else but marks.
func isDigitsWith(text []byte, marks string) bool {
	return hasDigit(text) && len(bytes.Trim(text, "0123456789"+marks)) == 0
}

func (d Dialect) separatorName() string {
	switch d.Separator {
	case tab:
		return "tab"
	case spaces:
		return "space"
	}
	return strconv.Quote(d.Separator)
}

// Show shortens and escapes a user's text for a message.
func Show(text []byte) string {
	const most = 60
	if len(text) <= most {
		return strconv.Quote(string(text))
	}
	end := most
	for end > most-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return strconv.Quote(string(text[:end])) + "..."
}
