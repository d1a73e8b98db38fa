package keys

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

// total adds fields, and now and then turns the sum so far into a term, as a combiner does.
func total(t *testing.T, r *rand.Rand, options Options, fields []string) (string, error) {
	t.Helper()
	c := settled(t, Number, options, fields...)
	c.Role = RoleSum
	s, spans := stripOf(fields)
	terms := c.Terms(s, spans[0])
	if s.Cause != "" {
		t.Fatal(s.Cause)
	}
	var sum, part Sum
	for i, term := range terms {
		if err := part.Add(s.Bytes(term)); err != nil {
			t.Fatal(err)
		}
		if r.IntN(3) == 0 || i == len(terms)-1 {
			if err := sum.Add(part.AppendTerm(nil)); err != nil {
				t.Fatal(err)
			}
			part = Sum{}
		}
	}
	text, err := sum.AppendTotal(nil)
	return string(text), err
}

func TestSumsEqualBigRat(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 3000 {
		fields, want, most := make([]string, 1+r.IntN(30)), new(big.Rat), pick(r, 2, 3, 9, 17)
		for i := range fields {
			fields[i] = randomDecimal(r, most)
			term, _ := new(big.Rat).SetString(fields[i])
			want.Add(want, term)
		}
		digits, _ := want.FloatPrec()
		if got, err := total(t, r, Options{Thousands: "none"}, fields); got != want.FloatString(digits) || err != nil {
			t.Fatalf("%q: got %s, %v, want %s", fields, got, err, want.FloatString(digits))
		}
	}
}

func TestSums(t *testing.T) {
	const largest = "9223372036854775807"
	nines := strings.Repeat("9", 37)
	r := rand.New(rand.NewPCG(11, 12))
	for _, c := range []struct{ fields, want, fails string }{
		{"0.1 0.2", "0.3", ""},
		{"2.50 2.50", "5", ""},
		{"007", "7", ""},
		{"-0.0", "0", ""},
		{"5. .5 +1 1e2", "106.5", ""},
		{"$9.99 -$0.99 $-1 $1,000.50", "1008.5", ""},
		{"9,99€ 0,01€", "10", ""},
		{largest + " " + largest + " -" + largest, largest, ""},
		{"-" + largest + " -1", "-9223372036854775808", ""},
		{largest + " 1", "", "int64"},
		{largest + ".0 1.0", "", "int64"},
		{"9223372036854775808", "", "int64"},
		{largest + " 0.5 0.5", "9223372036854775808", ""},
		{"1e30 1", "1000000000000000000000000000001", ""},
		{nines + " 0.9", nines + ".9", ""},
		{nines + " 0.99", "", "38 digits"},
		{nines + " 0.99 -" + nines, "0.99", ""},
	} {
		for range 10 {
			got, err := total(t, r, Options{}, strings.Fields(c.fields))
			if c.fails == "" && (err != nil || got != c.want) || c.fails != "" && (err == nil || !strings.Contains(err.Error(), c.fails)) {
				t.Fatalf("%s: got %s, %v, want %s%s", c.fields, got, err, c.want, c.fails)
			}
		}
	}
}

func TestSumRefusesWhatIsNoTerm(t *testing.T) {
	for _, text := range []string{"", "-", ".", ".5", "1.2.3", "1e3", "five", "1,5", strings.Repeat("1", 200)} {
		if err := new(Sum).Add([]byte(text)); err == nil {
			t.Errorf("%q was added", text)
		}
	}
}
