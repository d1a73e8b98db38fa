package mem

import (
	"testing"
	"time"
)

func TestBackoffTakesHugePagesOnlyWhileTheyPay(t *testing.T) {
	const requests, fast, slow = 1000, smallPages / 10, 4 * smallPages
	for name, c := range map[string]struct {
		isSlow      func(n int) bool
		least, most int
	}{
		"all fast":        {func(int) bool { return false }, requests, requests},
		"one in ten slow": {func(n int) bool { return n%10 == 9 }, requests, requests},
		"all slow":        {func(int) bool { return true }, 1, requests / 10},
		"slow at first":   {func(n int) bool { return n < 100 }, requests - 120, requests - 90},
	} {
		var b Backoff
		taken := 0
		for n := range requests {
			if b.Due() {
				taken++
				b.Took(map[bool]time.Duration{false: fast, true: slow}[c.isSlow(n)])
			}
		}
		if taken < c.least || taken > c.most {
			t.Errorf("%s: took %d huge pages, want %d to %d", name, taken, c.least, c.most)
		}
	}
}
