package rows

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
)

// formOf derives a form from the digits of a number, so that a fuzzer can vary it.
func formOf(choice uint32) *Form {
	pick := func(n int) int {
		picked := int(choice) % n
		choice /= uint32(n)
		return picked
	}
	dialects := []Dialect{{tab, false}, {",", true}, {tab, true}, {"|", false}, {spaces, false}}
	f := &Form{
		Dialect: dialects[pick(len(dialects))],
		Key:     []int{1, 0, 2}[pick(3)],
		Value:   pick(3),
		Width:   []int{0, 2, 3, 1}[pick(4)],
		Options: Options{KeyType: engines.KeyType(pick(2)), Values: ValueKind(pick(4)), Missing: Missing(pick(3))},
	}
	if pick(2) == 1 {
		return PrintedForm(f, f.Options, f.Separator)
	}
	return f
}

const formChoices = 5 * 3 * 3 * 4 * 2 * 4 * 3 * 2

// usedStrip is shared, so that stale marks get their chance to do harm.
var usedStrip = new(strip)

// transcript returns all that parsing text gives, with other bytes on both sides of it.
func transcript(f *Form, text []byte, parse func(p *Parser, from, to int)) []string {
	before, after := strings.Repeat("9", lookBehind), strings.Repeat("\n7,\t\"", Slack)[:Slack]
	data := slices.Concat([]byte(before), text, []byte(after))
	b := &engines.Batch{KeyType: f.Options.KeyType, Data: data[: len(data)-Slack : len(data)]}
	var log []string
	p := &Parser{form: f, batch: b, strip: usedStrip, bad: func(bad BadRow) bool {
		log = append(log, fmt.Sprintf("after %d records, line %d at %d: %q %s %v", b.Len(), bad.Line, bad.Offset, bad.Raw, bad.Cause, bad.Fatal))
		return true
	}}
	parse(p, len(before), len(b.Data))
	for r := range b.Records() {
		log = append(log, fmt.Sprintf("%d %q %q", r.Int, r.Text, r.Value))
	}
	return append(log, fmt.Sprint(p.stats))
}

func comparePaths(t *testing.T, choice uint32, text []byte) {
	t.Helper()
	f := formOf(choice)
	want := transcript(f, text, func(p *Parser, from, to int) { p.parseCarefully(from, to) })
	eachKernel(func(kernel string) {
		got := transcript(f, text, (*Parser).parseQuickly)
		if !slices.Equal(want, got) {
			t.Fatalf("%s kernels, form %+v, text %q (-careful +quick):\n%s", kernel, f, text, cmp.Diff(want, got))
		}
	})
}

var oddFields = []string{
	"", " ", "-", "-0", "+5", "007", "-007", " 5", "5 ", "5.0", "2.5", "1e18", "NULL", "1-2", "--1", "/", ":", "5\x00", "\xb5", "４２",
	`"5"`, `"a"`, `""`, `" "`, `"`, `"a""b"`, `"a,b"`, `a"b`, `"a"b`, ` "5"`, "a\tb", "a,b", "a b", "12345678x", "x12345678",
	"99999999", "100000000", "-9999999", "-999999999999999", "-1000000000000000", "9999999999999999", "10000000000000000",
	"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809", "18446744073709551617",
}

// randomText returns lines that mostly suit f, with something odd once in so many fields.
func randomText(r *rand.Rand, f *Form, lines, rarity int) []byte {
	ends := []string{"\n", "\r\n", "\r"}
	end, width, bits := ends[r.IntN(3)], max(f.Width, f.Key+1, 1+r.IntN(2)), []int{4, 26, 50, 63}[r.IntN(4)]
	var text []byte
	for range lines {
		fields := make([]string, width)
		if r.IntN(rarity) == 0 {
			fields = make([]string, r.IntN(5))
		}
		for i := range fields {
			n := r.Int64() >> (63 - bits + r.IntN(bits))
			if bits > 26 && r.IntN(2) == 0 {
				n = -n
			}
			if fields[i] = fmt.Sprint(n); r.IntN(rarity) == 0 {
				fields[i] = oddFields[r.IntN(len(oddFields))]
			}
		}
		if r.IntN(rarity) == 0 {
			end = ends[r.IntN(3)]
		}
		text = append(append(text, strings.Join(fields, f.Separator)...), end...)
	}
	return text[:len(text)-r.IntN(2)]
}

func TestQuickPathMatchesCarefulPath(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for choice := range uint32(formChoices) {
		if testing.Short() && choice%7 != 0 {
			continue
		}
		lines := 1 + r.IntN(40)
		if choice%97 == 0 {
			lines = 1500 // several strips
		}
		comparePaths(t, choice, randomText(r, formOf(choice), lines, []int{3, 30, 1000}[r.IntN(3)]))
	}
}

func TestEveryOddFieldInEveryLane(t *testing.T) {
	for _, usual := range []string{"a\t12\n", "a\t-1234567890\n"} {
		for _, odd := range oddFields {
			for lane := range 8 {
				comparePaths(t, 0, []byte(strings.Repeat(usual, lane)+"b\t"+odd+"\n"+strings.Repeat(usual, 8)))
			}
		}
	}
}

func TestEveryOffsetAtAStripsEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		for size := stripBytes - 12; size < stripBytes+4; size++ {
			comparePaths(t, 0, []byte(strings.Repeat("x", size)+"\t1"+end+"a\t2"+end+"b\t3"+end))
		}
	}
}

func TestStripsFullOfMarks(t *testing.T) {
	for _, unit := range []string{"\n", "\r", "\t", ",", `"`, "1\n", "\t1\n", ",1\n"} {
		for _, choice := range []uint32{0, 1, 5} {
			comparePaths(t, choice, []byte(strings.Repeat(unit, (stripBytes+blockBytes)/len(unit))+"\n"))
		}
	}
}

// A quick path that left every line to the careful one would pass the tests above.
func TestPlainRowsAreTakenQuickly(t *testing.T) {
	for _, file := range benchmarkFiles {
		data := generate(file.header, file.format, file.key, 2*stripBytes)
		f, err := Detect(file.name, data, true, file.opts)
		if err != nil {
			t.Fatal(err)
		}
		eachKernel(func(kernel string) {
			p := Parser{form: f, batch: &engines.Batch{Data: data}, strip: new(strip)}
			from := lookBehind + bytes.IndexByte(data[lookBehind:], '\n') + 1
			lines := p.strip.mark(data, from, from+stripBytes, f.Dialect)
			p.strip.cut(data, lines, f)
			p.strip.unquote(data, lines, f)
			if n := p.takePlain(p.strip.keys[:lines], p.strip.values[:lines]); (n == lines) == (file.name == "decimals") || lines == 0 {
				t.Errorf("%s, %s kernels: %d of %d lines were taken quickly", file.name, kernel, n, lines)
			}
		})
	}
}

func TestALongLastRowReservesNothing(t *testing.T) {
	const rows = 5000
	file := strings.Repeat("a\t1\n", rows-1) + strings.Repeat("x", 4<<20) + "\t2\r\n"
	b := engines.Batch{Data: []byte(file)}
	new(Parser).Parse(detect(t, file, Options{}), &b, 0, len(file), nil)
	if b.Len() != rows || max(cap(b.Ints), cap(b.Values)) > 2*rows {
		t.Errorf("%d records, with room for %d keys and %d values", b.Len(), cap(b.Ints), cap(b.Values))
	}
}

func FuzzParse(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		choice := r.Uint32N(formChoices)
		f.Add(choice, uint8(r.IntN(20)), randomText(r, formOf(choice), 1+r.IntN(9), 10))
	}
	f.Add(uint32(0), uint8(255), []byte("1010037\t100\r\n1010178\t-96\r\n"))
	f.Fuzz(func(t *testing.T, choice uint32, repeats uint8, text []byte) {
		// Repeating a short text fills vectors and strips.
		comparePaths(t, choice, bytes.Repeat(text, 1+min(int(repeats), 2*stripBytes/(len(text)+1))))
	})
}
