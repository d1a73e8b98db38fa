package check

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/dgryski/go-farm"

	"github.com/onesort/onesort/engines"
)

// A tally stands for a set of rows, in any order. It is the sum of their
// fingerprints, in 128 bits.
//
// With counts and sums, each row adds its key's fingerprint times its number,
// so a key's rows in the inputs add as much as its one row in the output.
type tally struct {
	high, low uint64

	// inexact is set by a number that is not a positive integer. With such
	// numbers a key's total may be 0, and then the tally would not miss the key.
	inexact bool
}

func (t *tally) add(other tally) {
	var carry uint64
	t.low, carry = bits.Add64(t.low, other.low, 0)
	t.high, t.inexact = t.high+other.high+carry, t.inexact || other.inexact
}

// fingerprints is a worker's room for the fingerprints of one batch.
type fingerprints struct{ keys, rows []uint64 }

func (f *fingerprints) tallyRows(b *engines.Batch) (t tally) {
	_, rows := f.ofRows(b)
	for _, row := range rows {
		t.add(tally{low: row})
	}
	return t
}

// tallyNumbers takes an empty value for the given number.
func (f *fingerprints) tallyNumbers(b *engines.Batch, empty int64) (t tally) {
	for i, key := range f.ofKeys(b) {
		n, ok := empty, true
		if value := b.Values[i]; value.Len() > 0 {
			n, ok = plainInt(b.Data, int(value.Start), int(value.End))
		}
		high, low := bits.Mul64(combine(key, 1), uint64(n))
		t.add(tally{high, low, !ok || n < 1})
	}
	return t
}

// ofKeys returns a number for each key. An int key stands for itself.
func (f *fingerprints) ofKeys(b *engines.Batch) []uint64 {
	keys := slices.Grow(f.keys[:0], b.Len())[:b.Len()]
	if b.KeyType == engines.Int {
		for i, key := range b.Ints[:len(keys)] {
			keys[i] = uint64(key)
		}
	} else {
		for i, key := range b.Texts[:len(keys)] {
			keys[i] = farm.Fingerprint64(b.Bytes(key))
		}
	}
	f.keys = keys
	return keys
}

func (f *fingerprints) ofRows(b *engines.Batch) (keys, rows []uint64) {
	keys, rows = f.ofKeys(b), slices.Grow(f.rows[:0], b.Len())[:b.Len()]
	data := b.Data
	for i, value := range b.Values[:len(rows)] {
		// A value that fits in a word is its own fingerprint, with its length.
		const apart = 0xc3a5c85c97cb3127
		var fingerprint uint64
		if size := uint64(value.Len()); size > 8 {
			fingerprint = farm.Fingerprint64(data[value.Start:value.End])
		} else if int(value.Start)+8 <= len(data) {
			fingerprint = binary.LittleEndian.Uint64(data[value.Start:])<<(64-8*size) + size*apart
		} else {
			var word [8]byte
			copy(word[8-size:], data[value.Start:value.End])
			fingerprint = binary.LittleEndian.Uint64(word[:]) + size*apart
		}
		rows[i] = combine(fingerprint+1, keys[i])
	}
	f.rows = rows
	return keys, rows
}

// combine mixes a number into a fingerprint. It is not linear, so that sums
// differ when two rows trade keys, and it is one to one in either argument.
func combine(fingerprint, n uint64) uint64 {
	const k1, k2, k3 = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb // SplitMix64's
	x := fingerprint + n*k1
	x = (x ^ x>>30) * k2
	x = (x ^ x>>27) * k3
	return x ^ x>>31
}

// A rankTable counts rows for a fixed set of keys, by open addressing.
type rankTable []struct {
	key, rank uint64
	used      bool
}

const memoryPerTiedKey = 2*8 + 2*24 // in a growing list, and in a table that is half full

func newRankTable(keys []uint64) rankTable {
	// A sparse table answers sooner that a key is absent, as long as it stays in cache.
	t := make(rankTable, max(2*len(keys), min(16*len(keys), 1<<15)))
	for _, key := range keys {
		at := t.slot(key)
		t[at].key, t[at].used = key, true
	}
	return t
}

// slot returns where a key is, or where it would go.
func (t rankTable) slot(key uint64) uint64 {
	at, _ := bits.Mul64(combine(0, key), uint64(len(t)))
	for t[at].used && t[at].key != key {
		if at++; at == uint64(len(t)) {
			at = 0
		}
	}
	return at
}

// find returns the key's count of rows, or nil if the key is not in the set.
func (t rankTable) find(key uint64) *uint64 {
	if e := &t[t.slot(key)]; e.used {
		return &e.rank
	}
	return nil
}
