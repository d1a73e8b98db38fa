package job

import (
	"bytes"

	"github.com/onesort/onesort/engines"
)

// groupEnd returns the index after the last record that has the key of record from.
func groupEnd(b *engines.Batch, from int) int {
	end := from + 1
	if b.KeyType == engines.Text {
		for key := b.Bytes(b.Texts[from]); end < len(b.Texts) && bytes.Equal(b.Bytes(b.Texts[end]), key); {
			end++
		}
	} else {
		// Gallop, then halve: most keys have one record, and most records few keys.
		key, step := b.Ints[from], 1
		for ; end+step <= len(b.Ints) && b.Ints[end+step-1] == key; step *= 2 {
			end += step
		}
		for step /= 2; step > 0; step /= 2 {
			if end+step <= len(b.Ints) && b.Ints[end+step-1] == key {
				end += step
			}
		}
	}
	return end
}

// countKeys returns the number of distinct keys in a sorted batch that is not empty.
func countKeys(b *engines.Batch) int64 {
	groups := int64(1)
	if b.KeyType == engines.Text {
		for i := 1; i < len(b.Texts); i++ {
			if !bytes.Equal(b.Bytes(b.Texts[i]), b.Bytes(b.Texts[i-1])) {
				groups++
			}
		}
	} else if b.Ints[0] != b.Ints[b.Len()-1] {
		for i := 1; i < len(b.Ints); i++ {
			if b.Ints[i] != b.Ints[i-1] {
				groups++
			}
		}
	}
	return groups
}

// A group is the records of one key in a sorted batch.
type group struct {
	batch    *engines.Batch
	from, to int
}

// next moves to the following key, and reports whether there is one.
func (g *group) next() bool {
	if g.from = g.to; g.from == g.batch.Len() {
		return false
	}
	g.to = groupEnd(g.batch, g.from)
	return true
}

func (g *group) key() engines.Record {
	key := g.batch.Record(g.from)
	key.Value = nil
	return key
}

func (g *group) first() []byte { return g.batch.Bytes(g.batch.Values[g.from]) }

func (g *group) values(yield func([]byte) bool) {
	for _, value := range g.batch.Values[g.from:g.to] {
		if !yield(g.batch.Bytes(value)) {
			return
		}
	}
}
