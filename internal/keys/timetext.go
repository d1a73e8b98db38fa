package keys

import "strings"

// readTime reads a date, which a time of day and a zone may follow. order is
// that of day and month in a date such as 01/02/2027, or "" if it is not known.
//
// The time package would need one attempt for each layout, gives an unknown
// zone the offset zero, and drops a fraction's digits after the ninth.
func readTime(field []byte, order string) (moment, problem) {
	field = trimSpace(field)
	if n := len(field); n > 2 && field[0] == '[' && field[n-1] == ']' {
		field = field[1 : n-1] // as a web server logs it
	}
	r := timeReader{rest: field, dateOrder: order}
	if !r.date() || len(r.rest) > 0 && !r.timeAfterDate() || len(r.rest) > 0 {
		return r.moment, unreadable
	}
	endOfDay := r.hour == 24 && r.minute == 0 && r.second == 0 && strings.Trim(string(r.fraction), "0") == ""
	if !validDate(r.year, r.month, r.day) || r.hour > 23 && !endOfDay || r.minute > 59 || r.second > 60 {
		return r.moment, noSuchTime
	}
	return r.moment, r.problem
}

// A timeReader is a recursive-descent parser. Each method takes its part off the
// front of rest, and says whether it found it.
type timeReader struct {
	moment
	rest      []byte
	dateOrder string
	problem   problem // of a field that is a time, but not a certain one
}

func (r *timeReader) date() bool {
	if r.name(weekdays) > 0 {
		r.skipAll(", ")
	}
	if r.month = r.name(months); r.month > 0 {
		return r.dateAfterMonth()
	}
	first, size := r.number()
	switch size {
	case 8: // 20270131
		r.year, r.month, r.day = first/10000, first/100%100, first%100
		return true
	case 4:
		r.year = first
		return r.dateAfterYear()
	case 1, 2:
		return r.dateAfterNumber(first)
	}
	return false
}

// dateAfterYear reads the rest of 2027-01-31, 2027/1/31, 2027-Jan-31 or 2027-01.
func (r *timeReader) dateAfterYear() bool {
	mark := r.skip("-/. ")
	if r.month = r.name(months); r.month == 0 {
		var size int
		if r.month, size = r.number(); size == 0 || size > 2 || mark == ' ' {
			return false
		}
		if len(r.rest) == 0 {
			r.day = 1
			return mark == '-' && size == 2
		}
	}
	return mark != 0 && r.skip("-/. ") == mark && r.upToTwoDigits(&r.day)
}

// dateAfterMonth reads the rest of Jan 31, 2027, or January 2027, or the
// Jan 31 23:59:59 UTC 2027 that the date command prints.
func (r *timeReader) dateAfterMonth() bool {
	r.skipAll(" -/")
	n, size := r.number()
	if size == 4 {
		r.year, r.day = n, 1
		return len(r.rest) == 0
	}
	r.day = n
	r.name(ordinals)
	if size == 0 || size > 2 || !r.skipAll(", -/") {
		return false
	}
	if len(r.rest) > 2 && (r.rest[1] == ':' || r.rest[2] == ':') {
		return r.timeOfDay() && r.skipAll(" ") && r.finalYear() && len(r.rest) == 0
	}
	return r.finalYear()
}

// dateAfterNumber reads the rest of 31 Jan 2027, 31/01/2027 or 1/31/2027.
func (r *timeReader) dateAfterNumber(first int) bool {
	ordinal := r.name(ordinals) > 0
	mark := r.skip("-/. ")
	spaced := r.skipAll(" ")
	if r.month = r.name(months); r.month > 0 {
		r.day = first
		r.skipAll(", -/")
		return r.finalYear()
	}
	var second int
	if ordinal || spaced || mark == 0 || mark == ' ' || !r.upToTwoDigits(&second) || r.skip("-/.") != mark || !r.finalYear() {
		return false
	}
	if mark == '.' && r.problem == shortYear {
		return false // 1.2.10 is more often a version
	}
	r.orderDayAndMonth(first, second)
	return true
}

func (r *timeReader) orderDayAndMonth(first, second int) {
	switch {
	case first > 12:
		r.order = dayFirst
	case second > 12:
		r.order = monthFirst
	}
	r.day, r.month = first, second
	if r.order == monthFirst || r.order == "" && r.dateOrder == monthFirst {
		r.day, r.month = second, first
	}
	switch {
	case r.problem != none:
	case r.order == "" && r.dateOrder == "" && first != second:
		r.problem = ambiguousDate
	case r.order != "" && r.dateOrder != "" && r.order != r.dateOrder:
		r.problem = otherDateOrder
	}
}

func (r *timeReader) finalYear() bool {
	var size int
	if r.year, size = r.number(); size == 2 {
		r.problem = shortYear
	}
	return size == 2 || size == 4
}

func (r *timeReader) timeAfterDate() bool {
	if r.skip("Tt:") == 0 && !r.skipAll(", ") {
		return false
	}
	return r.timeOfDay()
}

// timeOfDay reads 23:59, 23:59:59.5, 235959 or 11:59 PM, and any zone.
func (r *timeReader) timeOfDay() bool {
	hasSeconds := false
	switch n, size := r.number(); size {
	case 6:
		r.hour, r.minute, r.second, hasSeconds = n/10000, n/100%100, n%100, true
	case 1, 2:
		if r.hour = n; r.skip(":") == 0 || !r.twoDigits(&r.minute) {
			return false
		}
		if hasSeconds = r.skip(":") != 0; hasSeconds && !r.twoDigits(&r.second) {
			return false
		}
	default:
		return false
	}
	if hasSeconds && r.skip(".,") != 0 {
		digits := r.rest
		_, size := r.number()
		if r.fraction = digits[:size]; size == 0 {
			return false
		}
	}
	if half := r.nameAfterSpace(halves); half > 0 {
		if r.hour < 1 || r.hour > 12 {
			return false
		}
		r.hour = r.hour%12 + 12*(half-1)
	}
	return r.timeZone()
}

// timeZone reads Z, UTC, +08:00, +0800, +08, GMT+0800 or nothing. After an
// offset the zone's name may follow, as Go and JavaScript print it.
func (r *timeReader) timeZone() bool {
	utc := r.nameAfterSpace(utcNames) > 0
	before := r.rest
	r.skipSpace()
	sign := r.skip("+-")
	if sign == 0 {
		if r.rest = before; !utc && r.zoneName() {
			r.problem = unknownZone
		}
		return true
	}
	hours, size := r.number()
	var minutes int
	if size == 4 {
		hours, minutes = hours/100, hours%100
	} else if size == 0 || size > 2 || r.skip(":") != 0 && !r.twoDigits(&minutes) {
		return false
	}
	if r.zone = 60*hours + minutes; sign == '-' {
		r.zone = -r.zone
	}
	r.zoneName()
	return hours < 24 && minutes < 60
}

// zoneName passes over a name such as CST, or anything in final brackets.
func (r *timeReader) zoneName() bool {
	before := r.rest
	r.skipSpace()
	if n := len(r.rest); n > 2 && (r.rest[0] == '(' && r.rest[n-1] == ')' || r.rest[0] == '[' && r.rest[n-1] == ']') {
		if !has(r.rest, '\t') && !has(r.rest, '\n') && !has(r.rest, '\r') {
			r.rest = nil
			return true
		}
	}
	if size := r.letters(); size >= 2 && size <= 5 {
		r.rest = r.rest[size:]
		return true
	}
	r.rest = before
	return false
}

var (
	months   = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	ordinals = []string{"st", "nd", "rd", "th"}
	halves   = []string{"am", "pm"}
	utcNames = []string{"z", "utc", "gmt"}
)

// name reads one of names, or its first three letters or more, in any letter
// case. It returns the name's place from 1, or else 0.
func (r *timeReader) name(names []string) int {
	size := r.letters()
	if size == 0 {
		return 0
	}
	for i, name := range names {
		if size <= len(name) && size >= min(3, len(name)) && r.rest[0]|0x20 == name[0] && strings.EqualFold(string(r.rest[:size]), name[:size]) {
			if r.rest = r.rest[size:]; size < len(name) {
				r.skip(".")
			}
			return i + 1
		}
	}
	return 0
}

func (r *timeReader) nameAfterSpace(names []string) int {
	before := r.rest
	r.skipSpace()
	place := r.name(names)
	if place == 0 {
		r.rest = before
	}
	return place
}

// letters counts the letters that come next, and leaves them.
func (r *timeReader) letters() (n int) {
	for n < len(r.rest) && r.rest[n]|0x20-'a' < 26 {
		n++
	}
	return n
}

// number reads all digits that come next. The value of a long run is of no use.
func (r *timeReader) number() (value, size int) {
	for ; size < len(r.rest) && isDigit(r.rest[size]); size++ {
		value = 10*value + int(r.rest[size]-'0')
	}
	r.rest = r.rest[size:]
	return value, size
}

func (r *timeReader) twoDigits(dst *int) bool {
	var size int
	*dst, size = r.number()
	return size == 2
}

func (r *timeReader) upToTwoDigits(dst *int) bool {
	var size int
	*dst, size = r.number()
	return size == 1 || size == 2
}

// skip reads one of marks and returns it, or else 0.
func (r *timeReader) skip(marks string) byte {
	for i := range len(marks) {
		if len(r.rest) > 0 && r.rest[0] == marks[i] {
			r.rest = r.rest[1:]
			return marks[i]
		}
	}
	return 0
}

func (r *timeReader) skipAll(marks string) (found bool) {
	for r.skip(marks) != 0 {
		found = true
	}
	return found
}

// skipSpace also knows the narrow space that spreadsheets put before AM and PM.
func (r *timeReader) skipSpace() {
	const narrow = "\u202f"
	if r.skip(" ") == 0 && len(r.rest) >= len(narrow) && string(r.rest[:len(narrow)]) == narrow {
		r.rest = r.rest[len(narrow):]
	}
}
