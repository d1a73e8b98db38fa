package runs

import (
	"testing"

	"github.com/onesort/onesort/engines"
)

func TestWorthCombining(t *testing.T) {
	for name, c := range map[string]struct {
		key  func(i int) int
		want bool
	}{
		"distinct":          {func(i int) int { return i }, false},
		"one tie in 50":     {func(i int) int { return i - i/50 }, false},
		"one tie in 4":      {func(i int) int { return i - i/4 }, true},
		"even pairs":        {func(i int) int { return i / 2 }, true},
		"odd pairs":         {func(i int) int { return (i + 1) / 2 }, true},
		"a hot key at last": {func(i int) int { return min(i, 3000) }, true},
	} {
		var sorted engines.Batch
		for i := range 4097 {
			sorted.Append(engines.Record{Int: int64(c.key(i))})
		}
		if got := worthCombining(engines.Order{}, &sorted); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
