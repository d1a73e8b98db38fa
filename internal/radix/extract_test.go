package radix

import (
	"math/rand/v2"
	"testing"

	"github.com/onesort/onesort/internal/mem/guard"
)

func TestExtract(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := guard.After(t, make([]uint64, 1))
	for i := range 2000 {
		word, mask := random.Uint64(), []uint64{0, 1 << 63, ^uint64(0), random.Uint64(), random.Uint64() & random.Uint64()}[i%5]
		var want uint64
		for bit := 63; bit >= 0; bit-- {
			if mask>>bit&1 == 1 {
				want = want<<1 | word>>bit&1
			}
		}
		for _, f := range []func([]uint64, uint64){extract, extractPortably} {
			words[0] = word
			f(words[1:], mask)
			if f(words, mask); words[0] != want {
				t.Fatalf("%#x under %#x is %#x, not %#x", word, mask, want, words[0])
			}
		}
	}
}
