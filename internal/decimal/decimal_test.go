package decimal

import (
	"math"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "1234": 1234, "010": 10, "08": 8, "010k": 10_000, "2.5k": 2500, "20M": 20e6, "1.001G": 1001e6,
		"9223372036854775807": math.MaxInt64,
	} {
		if got, err := Parse[int64](text); got != want || err != nil {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "many", "-1", "1.5", "0x10", "1,000", "1/1", "20MB", "9223372036854775808", "18446744074G"} {
		if got, err := Parse[int64](text); err == nil {
			t.Errorf("Parse(%q) = %d, want an error", text, got)
		}
	}
	if got, err := Parse[uint64]("18446744073709551615"); got != math.MaxUint64 || err != nil {
		t.Errorf("the largest seed = %d, %v", got, err)
	}
}
