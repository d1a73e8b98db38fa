package runs

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/radix"
)

// A Piece is some consecutive records of one page. Lists of pieces are always
// in input order, which is what keeps a sort of their records stable.
type Piece struct {
	page     page
	from, to uint16
	bytes    uint32 // of text keys and values
}

// prefetchAhead is how many pages before its use one is asked for. They lie all
// over memory, and waiting for each would take a third of a merge.
const prefetchAhead = 2

// recordCost is the memory for one record of a block, besides its bytes.
const recordCost = 16 + radix.RecordCost

func (ms *MergeSort) appendPiece(pieces []Piece, p page, from, to int) []Piece {
	if from >= to {
		return pieces
	}
	values := p.values()
	bytes := values.offset(to) - values.offset(from)
	if ms.opts.KeyType == engines.Text {
		texts := p.texts()
		bytes += texts.offset(to) - texts.offset(from)
	}
	return append(pieces, Piece{p, uint16(from), uint16(to), uint32(bytes)})
}

func (p Piece) cost() int { return int(p.to-p.from)*recordCost + int(p.bytes) }

func total(pieces []Piece) (records, bytes int) {
	for _, p := range pieces {
		records += int(p.to - p.from)
		bytes += int(p.bytes)
	}
	return records, bytes
}

// Blocks divides pieces into blocks that a worker can sort in its scratch
// memory, and yields them in output order.
//
// It is a three-way quicksort that moves no record: a binary search splits each
// piece around the pivot. The records equal to the pivot are in order already,
// so they can be cut anywhere, however many they are.
func (ms *MergeSort) Blocks(pieces []Piece) iter.Seq[[]Piece] {
	return func(yield func([]Piece) bool) { ms.divide(pieces, yield) }
}

func (ms *MergeSort) divide(pieces []Piece, yield func([]Piece) bool) bool {
	if len(pieces) == 0 {
		return true
	}
	if ms.blockLength(pieces) == len(pieces) {
		return yield(pieces)
	}
	before, equal, after := ms.splitAround(pieces, ms.pivot(pieces))
	if !ms.divide(before, yield) {
		return false
	}
	for len(equal) > 0 {
		n := ms.blockLength(equal)
		if !yield(equal[:n]) {
			return false
		}
		equal = equal[n:]
	}
	return ms.divide(after, yield)
}

// blockLength returns how many of pieces fit in one block: at least one.
func (ms *MergeSort) blockLength(pieces []Piece) int {
	cost := 0
	for i, p := range pieces {
		if cost += p.cost(); cost > ms.scratch {
			return max(i, 1)
		}
	}
	return len(pieces)
}

// pivot returns the median of a few keys, chosen at random so that no input is
// a bad case.
func (ms *MergeSort) pivot(pieces []Piece) engines.Record {
	random := rand.New(rand.NewPCG(uint64(len(pieces)), 0))
	var keys [31]engines.Record
	for i := range keys {
		p := pieces[random.IntN(len(pieces))]
		keys[i] = p.page.key(ms.opts.KeyType, int(p.from)+random.IntN(int(p.to-p.from)))
	}
	slices.SortFunc(keys[:], ms.opts.Compare)
	return keys[len(keys)/2]
}

func (ms *MergeSort) splitAround(pieces []Piece, pivot engines.Record) (before, equal, after []Piece) {
	for _, p := range pieces {
		from, to := int(p.from), int(p.to)
		low := p.page.search(ms.opts.Order, &bound{key: pivot}, from, to)
		if low == to {
			before = append(before, p)
			continue
		}
		high := p.page.search(ms.opts.Order, &bound{pivot, true}, low, to)
		before = ms.appendPiece(before, p.page, from, low)
		equal = ms.appendPiece(equal, p.page, low, high)
		after = ms.appendPiece(after, p.page, high, to)
	}
	return before, equal, after
}

// gather copies the records of pieces into b.
func gather(b *engines.Batch, pieces []Piece) {
	records, bytes := total(pieces)
	b.Values, b.Data = mem.Resize(b.Values, records), mem.Resize(b.Data, bytes+mem.Overrun)[:0]
	if b.KeyType == engines.Text {
		b.Texts = mem.Resize(b.Texts, records)
	} else {
		b.Ints = mem.Resize(b.Ints, records)
	}
	at := 0
	for i, p := range pieces {
		if i+prefetchAhead < len(pieces) {
			pieces[i+prefetchAhead].prefetch(b.KeyType)
		}
		from, n := int(p.from), int(p.to-p.from)
		if b.KeyType == engines.Text {
			b.Data = gatherColumn(b.Texts[at:at+n], b.Data, p.page.texts(), from)
		} else {
			gatherInts(b.Ints[at:at+n], p.page.ints(), from)
		}
		b.Data = gatherColumn(b.Values[at:at+n], b.Data, p.page.values(), from)
		at += n
	}
	b.Data = b.Data[:bytes+mem.Overrun] // so that the last fields can be copied in wide moves too
}

func (p Piece) prefetch(keyType engines.KeyType) {
	from, to := int(p.from), int(p.to)
	if keyType == engines.Text {
		texts := p.page.texts()
		mem.Prefetch(texts.slice(from, to))
	} else {
		ints := p.page.ints()
		mem.Prefetch(ints.data[from*ints.stride : to*ints.stride])
	}
	values := p.page.values()
	mem.Prefetch(values.slice(from, to))
}

func gatherInts(keys []int64, c intColumn, from int) {
	lowest, stride, mask := c.lowest, c.stride, c.mask
	if stride == 0 {
		for i := range keys {
			keys[i] = lowest
		}
		return
	}
	in, at := mem.Uncheck(c.data[from*stride:][:(len(keys)-1)*stride+8]), 0
	for i := range keys {
		keys[i] = lowest + int64(le.Uint64(in.Word(at))&mask)
		at += stride
	}
}

func gatherColumn(spans []engines.Span, data []byte, c column, from int) []byte {
	start := uint32(len(data))
	if c.stride == varying {
		shift := start - uint32(c.offset(from))
		ends := c.offsets[2*(from+1):]
		for i := range spans {
			end := shift + uint32(le.Uint16(ends[2*i:2*i+2]))
			spans[i], start = engines.Span{Start: start, End: end}, end
		}
	} else {
		stride := uint32(c.stride)
		for i := range spans {
			spans[i], start = engines.Span{Start: start, End: start + stride}, start+stride
		}
	}
	return append(data, c.slice(from, from+len(spans))...)
}

// asBatch returns the only record of p as a batch, without copying it.
func (p page) asBatch(keyType engines.KeyType) *engines.Batch {
	values := le.Uint32(p[valuesAt:])
	b := &engines.Batch{KeyType: keyType, Data: p, Values: []engines.Span{{Start: values, End: uint32(p.size())}}}
	if keyType == engines.Text {
		b.Texts = []engines.Span{{Start: headerSize, End: values}}
	} else {
		b.Ints = []int64{p.key(keyType, 0).Int}
	}
	return b
}
