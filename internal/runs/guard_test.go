package runs

import (
	"bytes"
	"slices"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/mem/guard"
	"github.com/onesort/onesort/internal/sorttest"
)

// A guard page follows the batch that is packed, the slack after the page that
// is written, and the very end of the page that is read.
func TestPagesAreWrittenAndReadWithinBounds(t *testing.T) {
	for _, keyType := range []engines.KeyType{engines.Int, engines.Text} {
		order := engines.Order{KeyType: keyType}
		for _, size := range []int{0, 1, 7, 8, 16, 17, 63, 64, 81, 200} {
			for keyBytes := range 8 {
				b := engines.Batch{KeyType: keyType}
				for i := range 5 {
					field := bytes.Repeat([]byte{byte('a' + i)}, size*(1+i*(keyBytes%2)/4))
					b.Append(engines.Record{Int: int64(i) << 60 >> (9 * keyBytes), Text: field, Value: field})
				}
				b.Data = guard.After(t, b.Data)
				l := measure(&b, 0, pageRecords)
				written := guard.After(t, make([]byte, l.size()+mem.Overrun))
				pack(written, l, &b, 0)

				p, got := page(guard.After(t, written[:l.size()])), engines.Batch{KeyType: keyType}
				gather(&got, NewMergeSort(engines.Options{Order: order}).appendPiece(nil, p, 0, p.length()))
				sorttest.Input{Order: order, Records: slices.Collect(b.Records())}.Compare(t, slices.Collect(got.Records()))
				if end := p.search(order, &bound{key: b.Record(4), after: true}, 0, 5); end != 5 {
					t.Errorf("%v keys, fields of %d bytes: the last key ends at %d", keyType, size, end)
				}
			}
		}
	}
}
