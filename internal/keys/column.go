package keys

import (
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/message"
)

// What may become of a row whose key is missing. By default it is a bad row.
const (
	MissingSkip  = "skip"
	MissingZero  = "zero"
	MissingFirst = "first"
	MissingLast  = "last"
)

// Options are what the user has said about all columns.
type Options struct {
	Thousands string // the mark between groups of digits, or "none"
	DateOrder string // "dmy" or "mdy"
	Missing   string
	Printer   message.Printer
}

// Validate reports the first option that has no meaning.
func (o Options) Validate() error {
	if t := o.Thousands; t != "" && t != noThousands {
		r, size := utf8.DecodeRuneInString(t)
		if size != len(t) || r == utf8.RuneError || unicode.IsDigit(r) || unicode.IsLetter(r) || r == '+' || r == '-' {
			return o.Printer.Errorf("--thousands %q: want one mark, such as ',' or '.', or none", t)
		}
	}
	if !slices.Contains([]string{"", dayFirst, monthFirst}, o.DateOrder) {
		return o.Printer.Errorf("--date-order %q: want dmy or mdy", o.DateOrder)
	}
	if o.Missing != "" && !slices.Contains(allMissingRules, o.Missing) {
		return o.Printer.Errorf("--missing %q: want skip, zero, first or last", o.Missing)
	}
	return nil
}

// PlacesMissing says whether rows with a missing key go before or after the others.
func (o Options) PlacesMissing() bool { return o.Missing == MissingFirst || o.Missing == MissingLast }

// A Role is what a column is read for. Its value is the option that names the column.
type Role string

// The roles.
const (
	RoleKey Role = "--key"
	RolePer Role = "--per"
	RoleSum Role = "--value"
)

// A Column says how to read the fields of one key, or the values of a sum. Once
// it is settled, all goroutines share it. All but Options survives encoding/json.
type Column struct {
	Key
	Role    Role
	Options `json:"-"`

	// [Column.Settle] learns these from the sample.
	Found       bool   // the type came from the sample
	Words       bool   // no sampled field fits a type other than text
	Unit        string // the currency sign or "%" that every number has
	UnitUnknown bool   // no sampled field was a number
	SampleOrder string // the order of day and month that the sample shows

	lateUnit atomic.Value // a string, if UnitUnknown
}

// Labelled says whether the key's text must be kept beside its code, because
// the code does not record how the field was written.
func (c *Column) Labelled() bool {
	return typeNamed(c.Type).decode == nil || c.placesMissing()
}

func (c *Column) placesMissing() bool { return c.Type != Text && c.PlacesMissing() }

// AnyText says whether a field that gives a key may hold a tab or a line end.
func (c *Column) AnyText() bool { return c.Type == Text }

// Written returns the text that the output shows for a column of keys that
// have been read. It is the fields themselves, except that ints are written
// plainly, and that a missing key which counts as zero is written so.
func (c *Column) Written(s *Strip, fields []engines.Span) []engines.Span {
	zeroes := c.Missing == MissingZero && len(s.Missing) > 0 && c.Type != Text
	if c.Type != Int && !zeroes {
		return fields
	}
	written := s.Spans()
	copy(written, fields)
	if c.Type == Int {
		c.respellInts(s, written)
	}
	if zeroes {
		for _, row := range s.Missing {
			if row < s.Len && IsMissing(s.Bytes(fields[row])) {
				written[row] = s.store(append(s.Data, '0'))
			}
		}
	}
	return written
}

// encodeOne is the careful path for the field of one row. It returns the code.
func (c *Column) encodeOne(t *keyType, s *Strip, row int, field engines.Span) engines.Span {
	data, p := t.encode(c, s.Data, s.Bytes(field))
	if p == none {
		return s.store(data)
	}
	if c.admit(t, s, row, field, p) && c.Missing == MissingZero {
		return s.store(t.appendZero(s.Data))
	}
	return s.store(s.Data)
}

func (t *keyType) appendZero(dst []byte) []byte {
	dst, _ = t.encode(&Column{}, dst, []byte("0"))
	return dst
}

// admit deals with a field that gave no value, and says whether its row stays.
func (c *Column) admit(t *keyType, s *Strip, row int, field engines.Span, p problem) bool {
	if text := s.Bytes(field); !IsMissing(text) {
		s.Refuse(row, c.explain(t, text, p), c.misjudged(text, p))
	} else if rules := c.missingRules(t); !slices.Contains(rules, c.Missing) {
		s.Refuse(row, c.describe(text, "is missing (see --missing "+orList(rules)+")"), false)
	} else {
		s.Missing = append(s.Missing, row)
	}
	return row < s.Len
}

var allMissingRules = []string{MissingSkip, MissingZero, MissingFirst, MissingLast}

// missingRules returns the rules for missing fields that can apply to the column.
func (c *Column) missingRules(t *keyType) []string {
	switch {
	case c.Role == RoleSum:
		return allMissingRules[:2]
	case !t.hasZero:
		return []string{MissingSkip, MissingFirst, MissingLast}
	}
	return allMissingRules
}

var missingSpellings = []string{"", `\N`, "NULL", "NaN", "NA", "N/A", "#N/A", "None"}

// IsMissing says whether a field is empty, NULL or the like.
func IsMissing(field []byte) bool {
	field = trimSpace(field)
	for _, spelling := range missingSpellings {
		if len(field) == len(spelling) && strings.EqualFold(string(field), spelling) {
			return true
		}
	}
	return false
}
