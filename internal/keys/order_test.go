package keys

import (
	"bytes"
	"cmp"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A sampleKey is a field, and its value as the standard library has it.
type sampleKey struct {
	field string
	value *big.Rat // nil for a text, or a missing key
}

// generators has an entry for each type. Their values are few enough to repeat.
var generators = map[string]func(*rand.Rand) sampleKey{
	Int: func(r *rand.Rand) sampleKey {
		n := int64(r.Uint64()) >> pick(r, 0, r.IntN(64), 55, 62)
		return sampleKey{fmt.Sprintf(pick(r, "%d", "%d", "%d.0", "%05d", "%+d", " %d"), n), big.NewRat(n, 1)}
	},
	Number: func(r *rand.Rand) sampleKey {
		text := randomDecimal(r, pick(r, 1, 2, 4, 19)) + pick(r, "", "", "", fmt.Sprint("e", r.IntN(9)-4), fmt.Sprint("E", r.IntN(400)-200))
		value, _ := new(big.Rat).SetString(text)
		return sampleKey{strings.Replace(text, ".", pick(r, ".", ".", ","), 1), value}
	},
	Time: func(r *rand.Rand) sampleKey {
		t := time.Date(pick(r, 1+r.IntN(9997), 2027, 2028), 2, 27+pick(r, r.IntN(3), r.IntN(365)), 0, 0, 0, 0, time.UTC)
		t = t.Add(time.Duration(pick(r, 0, r.Int64N(3)*1e9, r.Int64N(3)*1e8, r.Int64N(24*3600e9))))
		layout := pick(r, time.DateOnly, time.DateTime, time.RFC3339, time.RFC3339Nano, time.RFC1123Z, time.RubyDate, time.ANSIC,
			"[02/Jan/2006:15:04:05 -0700]", "January 2, 2006 3:04 PM", "2/1/2006 15:04:05.000", "2006/01/02", "20060102T150405Z07")
		text := t.In(time.FixedZone("", 1800*pick(r, 0, 0, r.IntN(49)-24))).Format(layout)
		t, _ = time.Parse(layout, text)
		return sampleKey{text, new(big.Rat).Add(big.NewRat(t.Unix(), 1), big.NewRat(int64(t.Nanosecond()), 1e9))}
	},
	Text: func(r *rand.Rand) sampleKey {
		return sampleKey{field: randomText(r, pick(r, "ab", "ab", "\x00\x01\x02a\xfe\xff"), r.IntN(pick(r, 3, 3, 90)))}
	},
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomText(r *rand.Rand, alphabet string, size int) string {
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

// randomDecimal has up to so many digits on each side of any point.
func randomDecimal(r *rand.Rand, most int) string {
	digits := func() string { return randomText(r, pick(r, "0019", "0123456789"), 1+r.IntN(most)) }
	return pick(r, "", "", "-") + digits() + pick(r, "", "."+digits(), "."+digits())
}

func compareSampleKeys(c *Column, a, b sampleKey) int {
	var order int
	switch missingSide := map[string]int{MissingFirst: -1, MissingLast: 1}[c.Missing]; {
	case c.Type == Text:
		order = strings.Compare(a.field, b.field)
	case a.value == nil && b.value == nil:
		return 0
	case a.value == nil:
		return missingSide
	case b.value == nil:
		return -missingSide
	default:
		order = a.value.Cmp(b.value)
	}
	if c.Desc {
		return -order
	}
	return order
}

func TestTuplesKeepOrderAndCanBeTakenApart(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const rows = 40
	for range 500 {
		options := Options{Thousands: "none", DateOrder: "dmy", Missing: pick(r, "", MissingFirst, MissingLast)}
		columns := make([]*Column, 1+r.IntN(3))
		values, fields := make([][]sampleKey, len(columns)), make([][]string, len(columns))
		for k := range columns {
			columns[k] = settled(t, pick(r, TypeNames()...), options)
			columns[k].Desc = r.IntN(2) == 0
			for row := range rows {
				key := generators[columns[k].Type](r)
				if options.Missing != "" && r.IntN(8) == 0 {
					key = sampleKey{field: pick(r, missingSpellings...)}
				} else if row > 0 && r.IntN(3) == 0 {
					key = pick(r, values[k]...)
				}
				values[k], fields[k] = append(values[k], key), append(fields[k], key.field)
			}
		}
		tuple := NewTuple(columns)
		records := recordsOf(t, tuple, fields...)
		for i, record := range records {
			for j := range i {
				want := 0
				for k, c := range columns {
					want = cmp.Or(want, compareSampleKeys(c, values[k][i], values[k][j]))
					if got := tuple.Order.Compare(record, records[j]); (want != 0 || k == len(columns)-1) && got != want {
						t.Fatalf("%q against %q in %+v: got %d, want %d", fields[k][i], fields[k][j], c, got, want)
					}
				}
			}
			rest := record.Text
			for k, c := range columns {
				var code []byte
				if code, rest = tuple.Cut(k, rest); c.Labelled() {
					continue
				}
				want := fields[k][i]
				if c.Type == Int {
					want = values[k][i].value.RatString()
				}
				if got := tuple.AppendText(nil, k, code, record.Int); string(got) != want {
					t.Fatalf("%+v: decoded %q, want %q", c, got, want)
				}
			}
			if len(rest) > 0 {
				t.Fatalf("%x is left of the key %x", rest, record.Text)
			}
		}
	}
}

// A fast path must give the careful path's code for a field, or refuse it as that does.
func TestFastPathsAgreeWithCarefulOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 40_000 {
		kind := pick(r, types...)
		c := &Column{Key: Key{Type: kind.name}, Options: Options{Thousands: pick(r, "", "", "none", ",", ".", " ")}, Unit: pick(r, "", "", "$", "€")}
		field := []byte(generators[kind.name](r).field)
		if kind == &numberType {
			field = fmt.Appendf(nil, pick(r, "%s%s", "%[2]s%[1]s", "%[2]s %[1]s"), c.Unit, pick(r, string(field), randomText(r, "0012.,", r.IntN(9))))
		}
		if len(field) > 0 && r.IntN(2) == 0 {
			field[r.IntN(len(field))] = pick(r, []byte("0139.,-:/ TZe\x00\xb9\xff")...)
		}
		want, p := kind.encode(c, nil, field)
		s, spans := stripOf([]string{string(field)})
		codes := NewTuple([]*Column{c}).parts[0].encode(s, spans[0])
		if (p == none) != (s.Len == 1) || p == none && !bytes.Equal(s.Bytes(codes[0]), want) {
			t.Fatalf("%q in %+v: got %x %s, want %x (problem %d)", field, c, s.Bytes(codes[0]), s.Cause, want, p)
		}
	}
}

func TestIntsAreWrittenPlainly(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var fields, want []string
	for range 2000 {
		key := generators[Int](r)
		fields, want = append(fields, key.field), append(want, key.value.RatString())
	}
	fields, want = append(fields, "-0", "-0.0", "1e3", "NA"), append(want, "0", "0", "1000", "NA")
	s, spans := stripOf(fields)
	for i, span := range settled(t, Int, Options{Missing: MissingLast}).Written(s, spans[0]) {
		if got := string(s.Bytes(span)); got != want[i] {
			t.Errorf("%q is written %q, want %q", fields[i], got, want[i])
		}
	}
}

func TestResultsKeepOrder(t *testing.T) {
	rising := []string{"-100", "-9.5", "-0.001", "0", "0.25", "1", "9", "10", "10.01", strconv.Itoa(1 << 62)}
	for _, keysDesc := range []bool{false, true} {
		tuple := NewTuple([]*Column{{Key: Key{Type: Text, Desc: keysDesc}}})
		for desc, want := range map[bool]int{false: -1, true: 1} {
			for i := range rising[1:] {
				got := bytes.Compare(tuple.AppendResult(nil, []byte(rising[i]), desc), tuple.AppendResult(nil, []byte(rising[i+1]), desc))
				if keysDesc {
					got = -got
				}
				if got != want {
					t.Errorf("%s against %s, desc %v: got %d", rising[i], rising[i+1], desc, got)
				}
			}
		}
	}
}

// Any field either has a code that knows its own size, or a cause.
func FuzzFields(f *testing.F) {
	for _, field := range []string{"-$1,234.50", "1e-70", "٤٢.0", "Sun Jan 31 00:00:00 UTC 2027", "[31/Jan/2027:23:59:60.5 +0800]", "1/2/2027 1:00 PM", "2027-01-31T23:59:59Z"} {
		f.Add(field)
	}
	f.Fuzz(func(t *testing.T, field string) {
		_ = (&Column{Role: RoleKey}).Settle(sampleOf(field, "1"))
		for _, kind := range types[:len(types)-1] {
			c := settled(t, kind.name, Options{}, field)
			code, p := kind.encode(c, nil, []byte(field))
			if s := refusal(c, field); (p == none) != (s.Cause == "") {
				t.Fatalf("as %s: problem %d, but the cause is %q", kind.name, p, s.Cause)
			}
			if p == none && (kind.size(code, 0) != len(code) || code[0] == 0 || code[0] == 0xff || strings.ContainsAny(field, "\t\r\n")) {
				t.Fatalf("as %s: the code is %x", kind.name, code)
			}
		}
	})
}
