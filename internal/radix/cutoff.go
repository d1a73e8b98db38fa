package radix

import "github.com/onesort/onesort/engines"

// KeepBefore drops from b the records whose keys do not come before cutoff.
func KeepBefore(b *engines.Batch, order engines.Order, cutoff engines.Record) {
	kept := 0
	if b.KeyType == engines.Text {
		for i, key := range b.Texts {
			if order.Compare(engines.Record{Text: b.Bytes(key)}, cutoff) < 0 {
				b.Texts[kept], b.Values[kept] = key, b.Values[i]
				kept++
			}
		}
	} else {
		flip := IntFlip(order)
		for i, key := range b.Ints {
			if key^flip < cutoff.Int^flip {
				b.Ints[kept], b.Values[kept] = key, b.Values[i]
				kept++
			}
		}
	}
	*b = b.Slice(0, kept)
}

// IntFlip returns the mask that makes int keys rise in the order of the output.
func IntFlip(order engines.Order) int64 {
	if order.Reverse {
		return -1
	}
	return 0
}
