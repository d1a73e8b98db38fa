package check

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestPlainIntAgreesWithStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		text := strconv.AppendInt(nil, int64(r.Uint64())>>r.IntN(64), 10)
		if r.IntN(2) == 0 {
			text[r.IntN(len(text))] = "0-+/: \x00\xb5\xff9"[r.IntN(10)]
		}
		want, err := strconv.ParseInt(string(text), 10, 64)
		plain := err == nil && strconv.FormatInt(want, 10) == string(text)
		if got, ok := plainInt(append(text, "\t123456789"[:r.IntN(10)]...), 0, len(text)); ok != plain || ok && got != want {
			t.Fatalf("%q gave %d, %v", text, got, ok)
		}
	}
}

func TestTotal(t *testing.T) {
	for want, numbers := range map[string][]string{
		"0":                                 {"0.10", "-0.1"},
		"3":                                 {"", "", "1"},
		"-0.5":                              {"-1", "0.25", "0.250"},
		"9223372036854775808":               {"9223372036854775807", "1"},
		"-9223372036854775807.000000000001": {"-9223372036854775808", "-1", "2", "-0.000000000001"},
	} {
		var sum total
		for _, n := range numbers {
			if err := sum.add([]byte(n)); err != nil {
				t.Fatal(err)
			}
		}
		if got := string(sum.appendTo(nil)); got != want {
			t.Errorf("%q add up to %s, want %s", numbers, got, want)
		}
	}
	if err := new(total).add([]byte("1/2")); err == nil {
		t.Error("1/2 was added")
	}
}
