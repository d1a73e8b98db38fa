package runs

import (
	"bytes"
	"slices"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/mem/guard"
)

// A guard page follows the batch that is packed, the slack after the page that
// is written, and the very end of the page that is read.
func TestPagesAreWrittenAndReadWithinBounds(t *testing.T) {
	for _, keyType := range []engines.KeyType{engines.Int, engines.Text} {
		order := engines.Order{KeyType: keyType}
		for _, size := range []int{0, 1, 7, 8, 16, 17, 63, 64, 81, 200} {
			for keyBytes := range 9 {
				b := engines.Batch{KeyType: keyType}
				for i := range 5 {
					field := bytes.Repeat([]byte{byte('a' + i)}, size*(1+i*(keyBytes%2)/4))
					b.Append(engines.Record{Int: int64(i) << (8 * keyBytes / 9 * 8) * int64(min(keyBytes, 1)), Text: field, Value: field})
				}
				b.Data = guard.After(t, b.Data)
				l := measure(&b, 0, pageRecords)
				written := guard.After(t, make([]byte, l.size()+mem.Overrun))
				pack(written, l, &b, 0)

				p, got := page(guard.After(t, written[:l.size()])), engines.Batch{KeyType: keyType}
				gather(&got, NewKit(engines.Options{Order: order}).appendPiece(nil, p, 0, p.length()))
				if !sameRecords(order, slices.Collect(got.Records()), slices.Collect(b.Records())) {
					t.Errorf("%v keys, fields of %d bytes: the page holds other records", keyType, size)
				}
				if end := p.search(order, &bound{key: b.Record(4), after: true}, 0, 5); end != 5 {
					t.Errorf("%v keys, fields of %d bytes: the last key ends at %d", keyType, size, end)
				}
			}
		}
	}
}

func sameRecords(order engines.Order, got, want []engines.Record) bool {
	return slices.EqualFunc(got, want, func(a, b engines.Record) bool {
		return order.Compare(a, b) == 0 && bytes.Equal(a.Value, b.Value)
	})
}
