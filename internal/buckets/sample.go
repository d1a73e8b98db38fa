package buckets

import (
	"math/rand/v2"

	"github.com/onesort/onesort/engines"
)

// NewSet returns empty buckets for the records of b, which is too large. Their
// splitters come from all of b, so an input that drifts cannot mislead them.
func (b Block) NewSet() *Set {
	ss := b.set.sort
	n := ss.bucketCount(b.cost/ss.blockCost + 1)
	return ss.newSet(newSplitters(b.sample(n*oversampling), n))
}

// sample returns about n keys of the one bucket in b, and at least one. Rows can
// be found only from the start of a piece, so each piece gives its first few.
func (b Block) sample(n int) *engines.Batch {
	ss, bucket := b.set.sort, &b.set.buckets[b.from]
	keys := &engines.Batch{KeyType: ss.order.KeyType}
	offsets := make([]int, len(b.set.writers))
	step := max(b.rows.records/n, 1)
	passed := rand.IntN(step) // records since the last one that was sampled
	var row []byte
	for _, p := range b.parts {
		s, piece := &p.writer.streams[b.from], p.added[b.from].size()
		at := offsets[p.writer.number]
		offsets[p.writer.number] += piece.bytes
		for passed += piece.records; passed >= step; passed -= step {
			row = s.read(row[:0], at, min(longHeader, s.total.bytes-at))
			header, keySize, valueSize := bucket.parseHeader(keys.KeyType, row)
			if keySize < longRow || len(keys.Data) < ss.scratch { // long keys may not fill memory
				row = s.read(append(row[:0], bucket.prefix...), at+header, keySize)
				keys.Append(bucket.record(keys.KeyType, row))
			}
			at += header + keySize + valueSize
		}
	}
	return keys
}

// record returns a record with a stored key, which has its prefix already.
func (b *bucket) record(keyType engines.KeyType, key []byte) engines.Record {
	if keyType == engines.Text {
		return engines.Record{Text: key}
	}
	var word [8]byte
	copy(word[:], key)
	return engines.Record{Int: intKey(le.Uint64(word[:]), b.lowest, b.keyMask())}
}
