package buckets

import (
	"slices"
	"sync"
)

// A Set is the buckets of one distribution.
type Set struct {
	sort *SampleSort
	*splitters
	longestPrefix int

	mu      sync.Mutex
	writers []*writer
	parts   []part // in input order, once the writers are done
}

func (ss *SampleSort) newSet(splitters *splitters) *Set {
	s := &Set{sort: ss, splitters: splitters}
	for _, b := range s.buckets {
		s.longestPrefix = max(s.longestPrefix, len(b.prefix))
	}
	return s
}

// A size is an amount of stored rows.
type size struct{ records, bytes int }

func (s *size) add(more size) { s.records, s.bytes = s.records+more.records, s.bytes+more.bytes }

func (p piece) size() size { return size{int(p.records), int(p.bytes)} }

// cost returns the scratch memory that it takes to read and sort rows of b.
func (b *bucket) cost(rows size) int { return rows.records*(recordCost+len(b.prefix)) + rows.bytes }

// A Block is the records that a [Worker] takes at once: those of one bucket, of
// several small ones, or of some of the parts in one large bucket.
type Block struct {
	set      *Set
	from, to int // buckets
	parts    []part
	offsets  []int // where the rows start in each writer's stream; nil for all 0
	rows     size
	cost     int
}

// Blocks ends the writing, and returns all records in the order of the output.
// Blocks that are [Block.TooLarge] must be distributed again.
func (s *Set) Blocks() (blocks []Block) {
	for _, w := range s.writers {
		s.parts = append(s.parts, w.parts...)
		w.tails, w.parts = nil, nil
	}
	slices.SortStableFunc(s.parts, func(a, b part) int { return a.split - b.split })

	for n := range s.buckets {
		i := n
		if s.sort.order.Reverse {
			i = len(s.buckets) - 1 - n
		}
		b := Block{set: s, from: i, to: i + 1, parts: s.parts}
		for _, w := range s.writers {
			b.rows.add(w.streams[i].total)
		}
		b.cost = s.buckets[i].cost(b.rows)
		switch last := len(blocks) - 1; {
		case b.cost == 0:
		case last >= 0 && blocks[last].offsets == nil && blocks[last].cost+b.cost <= s.sort.blockCost/4:
			blocks[last].join(b)
		case s.buckets[i].equal:
			blocks = append(blocks, b.Cut()...)
		default:
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// join adds a neighbouring bucket to b, as every block has a fixed cost.
func (b *Block) join(next Block) {
	b.from, b.to, b.cost = min(b.from, next.from), max(b.to, next.to), b.cost+next.cost
	b.rows.add(next.rows)
}

// TooLarge reports whether b cannot be sorted in a worker's scratch memory.
func (b Block) TooLarge() bool {
	return b.cost > b.set.sort.scratch && b.rows.records > 1 && !b.set.buckets[b.from].equal
}

// Cut divides the records of one bucket into blocks that can each be read, in
// input order. Only in an equality bucket is that also the order of the output.
func (b Block) Cut() (blocks []Block) {
	bucket, offsets := &b.set.buckets[b.from], make([]int, len(b.set.writers))
	first := 0
	for i, p := range b.parts {
		rows := p.added[b.from].size()
		if rows.records == 0 {
			continue
		}
		if len(blocks) == 0 || blocks[len(blocks)-1].cost+bucket.cost(rows) > b.set.sort.blockCost {
			first = i
			blocks = append(blocks, Block{set: b.set, from: b.from, to: b.to, offsets: slices.Clone(offsets)})
		}
		last := &blocks[len(blocks)-1]
		last.parts, last.cost = b.parts[first:i+1], last.cost+bucket.cost(rows)
		last.rows.add(rows)
		offsets[p.writer.number] += rows.bytes
	}
	return blocks
}
