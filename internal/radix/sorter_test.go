package radix

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/sorttest"
)

// sizes lie on both sides of each threshold. The last is small again, to reuse
// scratch that a larger batch has left full.
var sizes = []int{0, 1, 2, fewTexts + 1, fewWords, fewWords + 1, 700, 3 * denseKeys, 5}

func TestSortMatchesAStableSort(t *testing.T) {
	var s Sorter
	for _, n := range sizes {
		sorttest.EachInput(t, n, func(t *testing.T, in sorttest.Input) { check(t, &s, in) })
	}
}

// The keys vary in so many low bits of each byte, under high bits that depend on
// the place.
func TestTextsThatDifferInLowBits(t *testing.T) {
	var s Sorter
	r := rand.New(rand.NewPCG(1, 1))
	for bits := range 9 {
		for _, n := range sizes {
			records := make([]engines.Record, n)
			for i := range records {
				key := make([]byte, r.IntN(20))
				for j := range key {
					key[j] = byte(j*j<<bits | []int{0, 0, 1<<bits - 1, r.IntN(1 << bits)}[r.IntN(4)])
				}
				records[i] = engines.Record{Text: key, Value: []byte(strconv.Itoa(i))}
			}
			for _, reverse := range []bool{false, true} {
				check(t, &s, sorttest.Input{Order: engines.Order{KeyType: engines.Text, Reverse: reverse}, Records: records})
			}
		}
	}
}

func check(t *testing.T, s *Sorter, in sorttest.Input) {
	t.Helper()
	s.Order = in.Order
	in.Compare(t, slices.Collect(s.Sort(in.Batch()).Records()))
}
