// Package groups finds the records of one key in a sorted batch.
package groups

import (
	"bytes"

	"github.com/onesort/onesort/engines"
)

// End returns the index after the last record that has the key of record from.
func End(b *engines.Batch, from int) int {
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

// A Group is the records of one key: those of Batch from From up to To. With
// only Batch set, it stands before the first key.
type Group struct {
	Batch    *engines.Batch
	From, To int
}

// Next moves to the following key, and reports whether there is one.
func (g *Group) Next() bool {
	if g.From = g.To; g.From == g.Batch.Len() {
		return false
	}
	g.To = End(g.Batch, g.From)
	return true
}

// Key returns the group's key, as a record with no value.
func (g *Group) Key() engines.Record {
	key := g.Batch.Record(g.From)
	key.Value = nil
	return key
}

// Values yields the group's values in order.
func (g *Group) Values(yield func([]byte) bool) {
	for _, value := range g.Batch.Values[g.From:g.To] {
		if !yield(g.Batch.Bytes(value)) {
			return
		}
	}
}
