package keys

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestIntegers(t *testing.T) {
	for _, c := range []struct {
		thousands string
		want      int64
		spellings []string
	}{
		{"", 5, []string{"5", "+5", "005", " 5 ", "\u00a05", "5.0", "5.", "5.0000", ".5e1", "50e-1", "5E+0", "５", "٥", "𝟓", "𝟝"}},
		{"", 0, []string{"0", "-0", "-0.0", "0.000", "0e99999999999999999999"}},
		{"", -42, []string{"-42", "-٤٢", "-42.0", "-4.2e1"}},
		{"", 1200, []string{"1.2e3", "1.200e3", "1200.000"}},
		{"", math.MaxInt64, []string{"9223372036854775807", "9223372036854775807.0", "9.223372036854775807e18", "0009223372036854775807"}},
		{"", math.MinInt64, []string{"-9223372036854775808"}},
		{",", 1234567, []string{"1,234,567", "12,34,567", "1,234,567.00", "1234567"}},
		{",", 1, []string{"1.000"}},
		{".", -1000, []string{"-1.000", "-1.000,0", "-1000,00"}},
		{" ", 1000, []string{"1 000", "1\u00a0000", "1\u202f000", "1 000,0", "1 000.0"}},
		{"'", 1000, []string{"1'000"}},
		{"none", 1, []string{"1.000"}},
	} {
		for _, text := range c.spellings {
			if got, is := readInt([]byte(text), c.thousands); got != c.want || is != none {
				t.Errorf("%q with --thousands %q: got %d (problem %d), want %d", text, c.thousands, got, is, c.want)
			}
		}
	}
}

func TestWhatIsNoInteger(t *testing.T) {
	for _, c := range []struct {
		thousands string
		want      problem
		spellings []string
	}{
		{"", fraction, []string{"2.5", "1e-1", "5.0000000000000000000001", "1e-99999999999999999999"}},
		{"", beyondInt64, []string{"9223372036854775808", "-9223372036854775809", "18446744073709551617", "1e19", "1e99999999999999999999"}},
		{"", ambiguousNumber, []string{"1,000", "1.000", "-12.500", "1,000,000", "1.000.000"}},
		{"", badlyGrouped, []string{"1,00", "2,5", "1,000.0", "1.2.3"}},
		{"", unreadable, []string{"-", "+", ".", ".0x", "e5", "1e", "--1", "+-1", "1-", "0x10", "1_000", "1 000", "五", "²", "－5", "−5", "inf", `"5"`, "\xff"}},
		{",", badlyGrouped, []string{"1,00", "0,100", ",100", "1000,000", "1,0000"}},
		{".", badlyGrouped, []string{"5.0", "1.00"}},
		{" ", unreadable, []string{"1,000"}},
		{"none", badlyGrouped, []string{"1,000"}},
	} {
		for _, text := range c.spellings {
			if n, is := readInt([]byte(text), c.thousands); is != c.want {
				t.Errorf("%q with --thousands %q: got %d (problem %d), want problem %d", text, c.thousands, n, is, c.want)
			}
		}
	}
}

func TestDecimalsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 20_000 {
		text := fmt.Sprintf("%d.%d%se%d", int64(r.Uint64())>>r.IntN(64), r.IntN(1<<r.IntN(12)), strings.Repeat("0", r.IntN(3)), r.IntN(16)-4)
		exact, _ := new(big.Rat).SetString(text)
		fits := exact.IsInt() && exact.Num().IsInt64()
		if got, is := readInt([]byte(text), ""); fits != (is == none) || fits && got != exact.Num().Int64() {
			t.Fatalf("%s: got %d (problem %d), want %v", text, got, is, exact)
		}
	}
}
