package reduce

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"strconv"

	"github.com/onesort/onesort/engines"
)

// A TallySource counts the rows of each key as they are read, so that a log of
// many visits to few goods leaves next to nothing to sort. It suits records that
// have no value, since only then does the order of rows not matter.
type TallySource struct {
	engines.Source
	ExtraSplit func() int // numbers one more split, once Source has none left
	KeyType    engines.KeyType
	Memory     int64 // for each goroutine
	Counts     *Counts
}

// Each implements [engines.Source]. Each goroutine's tally follows the input as
// a split of its own.
func (s TallySource) Each(ctx context.Context, f func(split int, b *engines.Batch) error) error {
	t := newTally(s.KeyType, s.Memory)
	// Where most keys are not in the tally, looking for them costs more than it saves.
	const restingSplits = 15
	rest := 0
	err := s.Source.Each(ctx, func(split int, b *engines.Batch) error {
		if rest > 0 {
			rest--
			return f(split, b)
		}
		absorbed := t.absorb(b)
		s.Counts.In.Add(int64(absorbed))
		if absorbed < b.Len() {
			rest = restingSplits
		}
		return f(split, b)
	})
	if err != nil || t.keys.Len() == 0 {
		return err
	}
	s.Counts.Out.Add(int64(t.keys.Len()))
	return f(s.ExtraSplit(), t.records())
}

// A tally is a hash table of counts. Once it is full it takes no new keys: their
// rows go on to the engine and its combiner.
type tally struct {
	slots []slot
	shift uint
	keys  engines.Batch
}

type slot struct {
	word  uint64 // the key itself, or the hash of a long text key
	count int64
	size  uint32 // of a text key
	index uint32 // in keys
}

// slotCost covers a slot, and its share of the keys' bytes, columns and counts.
const slotCost = 24 + 48

func newTally(keyType engines.KeyType, memory int64) *tally {
	size := bits.Len64(uint64(max(memory/slotCost, 2))) - 1
	return &tally{slots: make([]slot, 1<<size), shift: uint(64 - size), keys: engines.Batch{KeyType: keyType}}
}

// absorb counts what rows of b it can, drops those from b, and returns how many.
func (t *tally) absorb(b *engines.Batch) int {
	kept, before := 0, b.Len()
	if b.KeyType == engines.Text {
		for i, key := range b.Texts {
			if !t.add(textWord(b.Data, key), b.Bytes(key)) {
				b.Texts[kept], b.Values[kept] = key, b.Values[i]
				kept++
			}
		}
	} else {
		for i, key := range b.Ints {
			if !t.add(uint64(key), nil) {
				b.Ints[kept], b.Values[kept] = key, b.Values[i]
				kept++
			}
		}
	}
	*b = b.Slice(0, kept)
	return before - kept
}

var keySeed = maphash.MakeSeed()

// textWord returns a key of up to eight bytes as a number, or a longer one's hash.
func textWord(data []byte, key engines.Span) uint64 {
	switch text := data[key.Start:]; {
	case key.Len() > 8:
		return maphash.Bytes(keySeed, text[:key.Len()])
	case len(text) >= 8:
		return binary.LittleEndian.Uint64(text) & (1<<(8*uint(key.Len())) - 1)
	default:
		var padded [8]byte
		copy(padded[:], text[:key.Len()])
		return binary.LittleEndian.Uint64(padded[:])
	}
}

// add counts one row, and reports whether it could.
func (t *tally) add(word uint64, text []byte) bool {
	const maxProbes, goldenRatio = 8, 0x9e3779b97f4a7c15
	home := (word ^ word>>32) * goldenRatio >> (t.shift & 63)
	for probe := range uint64(maxProbes) {
		s := &t.slots[(home+probe)&uint64(len(t.slots)-1)]
		if s.count == 0 {
			return t.insert(s, word, text)
		}
		if s.word == word && int(s.size) == len(text) && (len(text) <= 8 || bytes.Equal(t.keys.Bytes(t.keys.Texts[s.index]), text)) {
			s.count++
			return true
		}
	}
	return false
}

func (t *tally) insert(s *slot, word uint64, text []byte) bool {
	if t.keys.Len() >= len(t.slots)/2 || len(t.keys.Data)+len(text) > 16*len(t.slots) {
		return false
	}
	*s = slot{word, 1, uint32(len(text)), uint32(t.keys.Len())}
	t.keys.Append(engines.Record{Int: int64(word), Text: text})
	return true
}

// records returns each key with its count, as [Count] combines them.
func (t *tally) records() *engines.Batch {
	var digits [20]byte
	for _, s := range t.slots {
		if s.count > 0 {
			t.keys.Values[s.index] = t.keys.Store(strconv.AppendInt(digits[:0], s.count, 10))
		}
	}
	return &t.keys
}
