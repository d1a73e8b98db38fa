package reduce

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"unsafe"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/mem"
)

// A table is a hash table of totals, with linear probing. It is at most half
// full, and then takes no new keys.
type table struct {
	slots []slot
	long  []byte // the keys that do not fit in their slots

	used, mostSlots int
	absorbed        int // rows
}

// A slot is half a cache line, so that a row costs one miss at most.
type slot struct {
	// An int key is a. A short text is a and b, padded with zeros. For a long one,
	// a is its hash and b its place in long.
	a, b uint64
	size uint32 // of a text key, plus one; 0 in a free slot

	fractions uint32 // not 0 if a term of a sum was not whole
	total     int64
}

const (
	shortKey    = 16
	fewestSlots = 1 << 10
	cachedSlots = 1 << 16 // a table up to this size stays in cache, and costs little to try

	// slotCost covers a slot, its share of the long keys and of the batches of
	// totals, and the smaller copies that growth leaves behind.
	slotCost, longPerSlot = 80, 16
)

func (s *slot) isLong() bool { return s.size > shortKey+1 }

// add keeps a total within ±2^62, so that no term can wrap it round into that
// range, and [keys.NotShort] is never added.
func (s *slot) add(term int64) bool {
	total := s.total + term
	if uint64(total+1<<62) >= 1<<63 {
		return false
	}
	s.total = total
	return true
}

func newTable(memory int64) *table {
	most := 1 << (bits.Len64(uint64(max(memory/slotCost, 2))) - 1)
	return &table{slots: make([]slot, min(most, fewestSlots)), mostSlots: most}
}

func (t *table) release() {
	mem.Release(t.slots)
	mem.Release(t.long)
}

// A large table is far from the processor, so rows are taken in groups, and all
// of a group's slots are requested before the first is needed.
const groupRows = 64

// A group is the keys of some rows, the slots where their searches start, and
// what they add.
type group struct {
	keys  [groupRows]slot
	homes [groupRows]*slot
	terms [groupRows]int64
}

// absorb adds what rows of b it can, drops those from b, and returns how many.
func (t *table) absorb(b *engines.Batch, sums bool) int {
	var g group
	for i := range g.terms {
		g.terms[i] = 1
	}
	kept, rows := 0, b.Len()
	for from := 0; from < rows; from += groupRows {
		if 2*(t.used+groupRows) > len(t.slots) && len(t.slots) < min(cachedSlots, t.mostSlots) {
			t.grow()
		}
		n := min(groupRows, rows-from)
		if b.KeyType == engines.Int {
			t.locateInts(&g, b.Ints[from:][:n])
		} else {
			t.locateTexts(&g, b.Data, b.Texts[from:][:n])
		}
		if len(t.slots) > cachedSlots {
			for _, s := range g.homes[:n] {
				mem.Prefetch(unsafe.Slice((*byte)(unsafe.Pointer(s)), 1))
			}
		}
		if sums {
			keys.ShortTerms(g.terms[:], b.Data, b.Values[from:][:n])
		}
		for i := g.addAtHome(0, n, sums); i < n; i = g.addAtHome(i+1, n, sums) {
			row := from + i
			if s := t.find(&g.keys[i], b, row); s != nil && s.add(g.terms[i]) {
				s.fractions |= uint32(g.terms[i] % keys.ShortOne)
				continue
			}
			if b.Values[kept] = b.Values[row]; b.KeyType == engines.Int {
				b.Ints[kept] = b.Ints[row]
			} else {
				b.Texts[kept] = b.Texts[row]
			}
			kept++
		}
	}
	*b = b.Slice(0, kept)
	if t.absorbed += rows - kept; t.worthGrowing(rows, kept) {
		t.grow()
	}
	return rows - kept
}

// addAtHome adds rows up to the first whose key is long or not in its home slot,
// and returns that row. It calls nothing, so its variables stay in registers.
//
//go:noinline
func (g *group) addAtHome(from, to int, sums bool) int {
	for i := uint(from); i < uint(min(to, groupRows)); i++ {
		s, key := g.homes[i], &g.keys[i]
		if (s.a^key.a)|(s.b^key.b)|uint64(s.size^key.size) != 0 || key.isLong() || !s.add(g.terms[i]) {
			return int(i)
		}
		if sums {
			s.fractions |= uint32(g.terms[i] % keys.ShortOne)
		}
	}
	return to
}

func (t *table) locateInts(g *group, ints []int64) {
	slots := t.slots
	for i, key := range ints[:min(len(ints), groupRows)] {
		g.keys[i].a, g.keys[i].size, g.homes[i] = uint64(key), 1, &slots[home(uint64(key), 0, len(slots))]
	}
}

var keySeed = maphash.MakeSeed()

func (t *table) locateTexts(g *group, data []byte, texts []engines.Span) {
	for i, span := range texts {
		var a, b uint64
		size, text := span.Len(), data[span.Start:]
		if size > shortKey {
			a = maphash.Bytes(keySeed, text[:size])
		} else {
			if len(text) < shortKey {
				var padded [shortKey]byte
				text = append(padded[:0], text...)[:shortKey]
			}
			a = binary.LittleEndian.Uint64(text) & (1<<(8*uint(size)) - 1)
			b = binary.LittleEndian.Uint64(text[8:]) & (1<<(8*uint(max(size-8, 0))) - 1)
		}
		key := &g.keys[i]
		key.a, key.b, key.size, g.homes[i] = a, b, uint32(size+1), &t.slots[home(a, b, len(t.slots))]
	}
}

// text returns a slot's text key, perhaps in buffer.
func (t *table) text(s *slot, buffer *[shortKey]byte) []byte {
	if s.isLong() {
		return t.long[s.b:][:s.size-1]
	}
	binary.LittleEndian.PutUint64(buffer[:], s.a)
	binary.LittleEndian.PutUint64(buffer[8:], s.b)
	return buffer[:s.size-1]
}

// home returns where the search for a key starts, by Fibonacci hashing.
func home(a, b uint64, slots int) int {
	const goldenRatio = 0x9e3779b97f4a7c15
	word := a + b*goldenRatio
	place, _ := bits.Mul64((word^word>>32)*goldenRatio, uint64(slots))
	return int(place)
}

// find returns the slot for the key of a row, or nil if it has none and gets none.
func (t *table) find(key *slot, b *engines.Batch, row int) *slot {
	const mostProbes = 16
	var long []byte
	if key.isLong() {
		long = b.Bytes(b.Texts[row])
	}
	start := home(key.a, key.b, len(t.slots))
	for probe := range mostProbes {
		s := &t.slots[(start+probe)&(len(t.slots)-1)]
		switch {
		case s.size == 0:
			return t.claim(s, key, long)
		case s.a != key.a || s.size != key.size:
		case long == nil && s.b == key.b, long != nil && bytes.Equal(t.long[s.b:][:len(long)], long):
			return s
		}
	}
	return nil
}

func (t *table) claim(free, key *slot, long []byte) *slot {
	if 2*t.used >= len(t.slots) || len(t.long)+len(long) > longPerSlot*t.mostSlots {
		return nil
	}
	t.used++
	if *free = *key; long != nil {
		free.b, t.long = uint64(len(t.long)), append(t.long, long...)
	}
	return free
}

// worthGrowing says whether a table should outgrow the cache, after it has refused
// some rows of a batch. It should if those were many, and the largest table would
// hold most keys. That is judged as in the birthday problem: n rows drawn from k
// keys have about n²/2k repeats.
func (t *table) worthGrowing(rows, refused int) bool {
	full, repeats := 2*t.used >= len(t.slots), t.absorbed-t.used
	return full && len(t.slots) < t.mostSlots && refused > rows/8 && t.used*t.used <= repeats*t.mostSlots
}

func (t *table) grow() {
	old := t.slots
	t.slots = mem.Table[slot](min(4*len(old), t.mostSlots))
	for _, s := range old {
		if s.size == 0 {
			continue
		}
		at := home(s.a, s.b, len(t.slots))
		if s.isLong() {
			at = home(s.a, 0, len(t.slots))
		}
		for t.slots[at].size != 0 {
			at = (at + 1) & (len(t.slots) - 1)
		}
		t.slots[at] = s
	}
	mem.Release(old)
}
