package radix

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem/guard"
)

// Keys are read eight bytes at a time. Here they start and end at every
// distance from both ends of the batch's data.
func TestTextKeysAreReadWithinData(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, place := range []func(testing.TB, []byte) []byte{guard.After[byte], guard.Before[byte]} {
		for size := range uint32(40) {
			b := engines.Batch{KeyType: engines.Text}
			for range size {
				b.Data = append(b.Data, "aaab"[random.IntN(4)])
			}
			b.Data = place(t, b.Data)
			for end := range size + 1 {
				for start := range end + 1 {
					b.Texts = append(b.Texts, engines.Span{Start: start, End: end})
				}
			}
			b.Values = b.Texts
			s := Sorter{Order: engines.Order{KeyType: engines.Text}}
			if got := slices.Collect(s.Sort(&b).Records()); len(got) != b.Len() || !slices.IsSortedFunc(got, s.Order.Compare) {
				t.Fatalf("the substrings of %q are not sorted", b.Data)
			}
		}
	}
}
