package keys

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/onesort/onesort/internal/message"
)

// A problem is the reason why a field has no value of some type.
type problem uint8

const (
	none problem = iota

	// The field may be anything: an id, a version, an address.
	unreadable
	badlyGrouped // digits and marks that fit no rule, such as 1.2.3
	noSuchTime   // 2027-02-30

	// The field was meant as the type, so it is wrong to order it as text.
	fraction        // 2.5 for an int
	beyondInt64     // 1e19 for an int
	ambiguousNumber // 1,200 or 1.000
	otherUnit       // €5 among dollars
	tooManyDigits   // more than 38
	ambiguousDate   // 01/02/2027
	otherDateOrder  // 1/31/2027 among dates like 31/01/2027
	shortYear       // 1/31/27
	unknownZone     // CST, which is used in both China and Chicago
)

func (p problem) meant() bool { return p == none || p >= fraction }

// describe says something of a field. Options may be named only in the format.
func (c *Column) describe(field []byte, format string, args ...any) string {
	subject := "the key %s "
	if c.Role == RoleSum {
		subject = "the value %s "
	}
	return c.Printer.Sprintf(subject+format, append([]any{message.Show(field)}, args...)...)
}

// explain says why a field is not of type t, and what would help.
func (c *Column) explain(t *keyType, field []byte, p problem) string {
	switch p {
	case ambiguousNumber:
		mark := field[max(bytes.IndexAny(field, ",."), 0)]
		return c.describe(field, "is ambiguous: say --thousands '%c' if that mark groups digits, or else --thousands none", mark)
	case ambiguousDate:
		return c.describe(field, "is ambiguous: say --date-order dmy if the day comes first, or else --date-order mdy")
	case otherDateOrder:
		return c.describe(field, "does not have its day and month in the order %s, as the column does (see --date-order)", c.dateOrder())
	case otherUnit:
		if c.Unit == "" {
			return c.describe(field, "has a currency or percent sign, but other numbers in the column have none")
		}
		return c.describe(field, "lacks the %q that other numbers in the column have", c.Unit)
	case tooManyDigits:
		return c.describe(field, "is beyond the limit of %d digits", mostDigits)
	case noSuchTime:
		return c.describe(field, "is not a day or a time that exists")
	case shortYear:
		return c.describe(field, "has a year of two digits, which does not tell the century")
	case unknownZone:
		return c.describe(field, "names a zone, which needs an offset such as +08:00")
	}
	complaint := "is not " + t.noun
	switch p {
	case fraction:
		complaint = "is not a whole number"
	case beyondInt64:
		complaint = "is beyond the range of int64"
	}
	hint, args := c.hint(t, field, p)
	return c.describe(field, complaint+hint, args...)
}

// hint returns the format and arguments of advice for a field that is not of
// type t. It recommends another type only if that would give the right order.
func (c *Column) hint(t *keyType, field []byte, p problem) (string, []any) {
	if c.Role != RoleSum {
		if other := c.meantType(field); other != nil && other != t && (other != &intType || t != &timeType) {
			return " (see " + string(c.Role) + " %s:" + other.name + ")", []any{c.Column}
		}
	}
	numeric := t == &intType || t == &numberType
	switch {
	case numeric && (p == badlyGrouped || isDigitsWith(field, groupMarks)):
		return " (see --thousands)", nil
	case numeric && (isDigitsWith(field, "−－()") || isDigitsWith(bytes.TrimSuffix(field, []byte("-")), "")):
		return `; a negative one starts with an ASCII "-"`, nil
	case c.Role == RoleSum:
		return "", nil
	case c.Words && !quantity().Match(field):
		return " (see " + string(c.Role) + " and --key-type text)", nil
	}
	return " (see " + string(c.Role) + ")", nil
}

// quantity matches fields such as "10 kg" and "USD 9.99", which the order of
// text would put in the wrong place.
var quantity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\W*\d|\d[.,]\d| \d+$`) })

// meantType returns the first type but text that can read the field, if its
// notation is given; or nil.
func (c *Column) meantType(field []byte) *keyType {
	if !hasDigit(field) {
		return nil
	}
	for _, t := range types[:len(types)-1] {
		if _, p := t.encode(c.trial(t, [][]byte{field}), nil, field); p == none || p.meant() && t != &intType {
			return t
		}
	}
	return nil
}

// misjudged says whether a field shows that the sample gave a wrong idea of the
// column. To set such rows aside would drop good data, or misread other rows.
func (c *Column) misjudged(field []byte, p problem) bool {
	switch {
	case p == otherDateOrder:
		return c.DateOrder == ""
	case p == otherUnit:
		return c.UnitUnknown // which rows disagree would depend on timing
	case !c.Found || c.Type != Int:
		return false
	}
	var buffer digitBuffer
	_, p = readDecimal(&buffer, field, c.Thousands, true)
	return p.meant()
}

// groupMarks may stand between groups of digits.
const groupMarks = " '’_,.\u00a0\u202f"

// isDigitsWith says whether text has digits, and nothing else but marks.
func isDigitsWith(text []byte, marks string) bool {
	return hasDigit(text) && len(bytes.Trim(text, "0123456789"+marks)) == 0
}

func orList(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
