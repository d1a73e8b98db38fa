package keys

import (
	"bytes"
	"encoding/binary"

	"github.com/onesort/onesort/engines"
)

// The code of a time has up to three parts, all in UTC: the day in three bytes,
// the time of day in three more, and the digits of the second's fraction. The
// lowest bit of a part says that another follows, so a date is three bytes, and
// a fraction of any length is compared exactly.
var timeType = keyType{
	name: Time, noun: "a time",
	learn: learnDateOrder,
	encode: func(c *Column, dst, field []byte) ([]byte, problem) {
		t, p := readTime(field, c.dateOrder())
		if p != none {
			return dst, p
		}
		return t.appendCode(dst), none
	},
	size: timeCodeSize,
}

func init() { timeType.encodeAll = encodeTimes } // which refers to timeType

// The orders of day and month in a date such as 01/02/2027.
const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
)

func (c *Column) dateOrder() string {
	if c.DateOrder != "" {
		return c.DateOrder
	}
	return c.SampleOrder
}

// learnDateOrder takes the order of the first date that can have only one.
func learnDateOrder(c *Column, sample [][]byte) {
	if c.DateOrder != "" {
		return
	}
	for _, field := range sample {
		if t, p := readTime(field, ""); p == none && t.order != "" {
			c.SampleOrder = t.order
			return
		}
	}
}

// A moment is a time as it was written.
type moment struct {
	year, month, day     int
	hour, minute, second int
	fraction             []byte // digits
	zone                 int    // minutes east of UTC
	order                string // of day and month, if the date itself shows it
}

var daysInMonth = [...]int{1: 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func validDate(year, month, day int) bool {
	if month < 1 || month > 12 || day < 1 || day > daysInMonth[month] {
		return false
	}
	return day != 29 || month != 2 || year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

// dayNumber counts days from 400 years before the year 0, which keeps a code's
// first byte above 0x00. As in Howard Hinnant's days_from_civil, years start in
// March, so that a leap day comes last.
func dayNumber(year, month, day int) int {
	months := uint(12*(year+400) + month - 3)
	y, m := months/12, months%12
	return int(365*y+y/4-y/100+y/400+(153*m+2)/5) + day
}

const minutesPerDay = 24 * 60

func (t *moment) appendCode(dst []byte) []byte {
	minutes := dayNumber(t.year, t.month, t.day)*minutesPerDay + 60*t.hour + t.minute - t.zone
	// A minute has room for more than 60 seconds, so a leap second keeps its place.
	day, clock := minutes/minutesPerDay<<1, (minutes%minutesPerDay*64+t.second)<<1
	fraction := bytes.TrimRight(t.fraction, "0")
	switch {
	case len(fraction) > 0:
		return appendDigitPairs(appendPart(appendPart(dst, day|1), clock|1), fraction)
	case clock > 0:
		return appendPart(appendPart(dst, day|1), clock)
	}
	return appendPart(dst, day)
}

func appendPart(dst []byte, n int) []byte { return append(dst, byte(n>>16), byte(n>>8), byte(n)) }

func timeCodeSize(key []byte, flip byte) int {
	for _, end := range [...]int{3, 6} {
		if (key[end-1]^flip)&1 == 0 {
			return end
		}
	}
	return digitPairsEnd(key, 6, flip)
}

func encodeTimes(c *Column, s *Strip, fields, codes []engines.Span) {
	for i := 0; i < s.Len; i++ {
		if i += encodeISOTimes(s, fields[i:s.Len], codes[i:]); i < s.Len {
			codes[i] = c.encodeOne(&timeType, s, i, fields[i])
		}
	}
}

// encodeISOTimes is the fast path. It encodes fields up to the first that is not
// like 2027-01-31 or 2027-01-31T23:59:59, with or without a Z, and counts them.
func encodeISOTimes(s *Strip, fields, codes []engines.Span) (n int) {
	const longestCode = 6
	data, at := s.room(longestCode*len(fields)), len(s.Data)
	for ; n < len(fields); n++ {
		text := data[fields[n].Start:fields[n].End]
		hasClock := len(text) == 19 || len(text) == 20 && text[19] == 'Z'
		if !hasClock && len(text) != 10 {
			break
		}
		year, month, day, ok := threePairs(text[2:], '-')
		if year += 1000*int(text[0]-'0') + 100*int(text[1]-'0'); !ok || !isDigit(text[0]) || !isDigit(text[1]) || !validDate(year, month, day) {
			break
		}
		code, size := uint64(dayNumber(year, month, day))<<41, 3
		if hasClock {
			hour, minute, second, ok := threePairs(text[11:], ':')
			if !ok || text[10] != 'T' && text[10] != ' ' || hour > 23 || minute > 59 || second > 59 {
				break
			}
			if clock := (60*hour+minute)*64 + second; clock > 0 {
				code, size = code|1<<40|uint64(clock)<<17, 6
			}
		}
		binary.BigEndian.PutUint64(data[at:], code)
		codes[n], at = engines.Span{Start: uint32(at), End: uint32(at + size)}, at+size
	}
	s.Data = data[:at]
	return n
}

// threePairs reads eight bytes such as 23:59:59, with the given mark for the colons.
func threePairs(text []byte, mark byte) (a, b, c int, ok bool) {
	const marks = 1<<16 | 1<<40
	word := binary.LittleEndian.Uint64(text) ^ '0'*(eachByte-marks) ^ uint64(mark)*marks
	ok = (word+(0x80-10)*eachByte|word)&highBits|word&(0xff*marks) == 0
	word = 10*word + word>>8
	return int(byte(word)), int(byte(word >> 24)), int(byte(word >> 48)), ok
}
