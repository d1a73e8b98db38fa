package check

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/dgryski/go-farm"

	"github.com/onesort/onesort/engines"
)

// A tally stands for a multiset of rows.
type tally struct {
	rows int64
	sum  uint64 // of their fingerprints
}

func (t *tally) add(other tally) { t.rows, t.sum = t.rows+other.rows, t.sum+other.sum }

func tallyOf(b *engines.Batch) tally {
	var sum uint64
	if b.KeyType == engines.Text {
		for i, value := range b.Values {
			sum += combine(farm.Fingerprint64(b.Bytes(value)), farm.Fingerprint64(b.Bytes(b.Texts[i])))
		}
		return tally{int64(b.Len()), sum}
	}

	// A value that fits in a word is its own fingerprint, which saves a call.
	// Such values have a loop to themselves, where no call claims the registers.
	data, keys, long := slices.Grow(b.Data, wordSize), b.Ints[:b.Len()], false
	for i, value := range b.Values {
		if value.Len() > wordSize {
			long = true
			continue
		}
		sum += combine(wordOf(data, value), uint64(keys[i]))
	}
	for i := 0; long && i < len(keys); i++ {
		if value := b.Values[i]; value.Len() > wordSize {
			sum += combine(farm.Fingerprint64(data[value.Start:value.End]), uint64(keys[i]))
		}
	}
	return tally{int64(b.Len()), sum}
}

// tallyCounted returns the tally of the rows, with no values, that a batch of
// counts stands for. A count that is not from 1 to most spoils it.
func tallyCounted(b *engines.Batch, most int64) (t tally) {
	noValue := farm.Fingerprint64(nil)
	for r := range b.Records() {
		row := combine(0, uint64(r.Int))
		if b.KeyType == engines.Text {
			row = combine(noValue, farm.Fingerprint64(r.Text))
		}
		count, _ := strconv.ParseInt(string(r.Value), 10, 64) // the parser has vouched for it
		if count < 1 || count > most {
			count = most + 1
		}
		t.add(tally{count, uint64(count) * row})
	}
	return t
}

const wordSize = 8

// wordOf packs a short field, so that fields of different lengths differ too.
func wordOf(data []byte, field engines.Span) uint64 {
	const apart = 0xc3a5c85c97cb3127
	word, size := binary.LittleEndian.Uint64(data[field.Start:][:wordSize]), uint64(field.End-field.Start)
	return word<<(64-8*size) + size*apart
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
