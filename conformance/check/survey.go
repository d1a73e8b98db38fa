package check

import (
	"cmp"
	"context"
	"strconv"
	"sync"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/turn"
	"github.com/onesort/onesort/job"
)

// A survey is one pass over the output. Blocks are parsed in parallel, and then
// joined in order.
type survey struct {
	*checker
	order engines.Order

	rows   int64
	tally  tally
	ranked uint64   // as rankInput gives it
	tied   []uint64 // fingerprints of the keys that have several rows

	last     engines.Record // the key of the latest row
	lastPart int
	lastRows uint64 // how many rows have had that key
}

// A block is consecutive lines of one part of the output.
type block struct {
	engines.Batch
	fingerprints
	number, part, parts int
	place               place

	ranked   uint64   // as if the block's first key were new
	tied     []uint64 // likewise
	firstSum uint64   // of the fingerprints of the first key's rows
	lastRows uint64   // how many rows the last key has
	oneKey   bool
}

func (s *survey) run(ctx context.Context, header []byte) error {
	out, err := s.openOutput(ctx, header)
	if err != nil {
		return err
	}
	defer out.close()
	var mu sync.Mutex
	var queue turn.Queue
	blocks := 0
	read := func(b *block) (more bool, err error) {
		mu.Lock()
		defer mu.Unlock()
		if more, err = out.more(out.lastPart()); more {
			b.Reset(s.order.KeyType)
			b.number, b.part, b.parts, b.place = blocks, out.part, out.parts.Len(), out.place
			b.Data, err = out.readBlock(b.Data)
			blocks++
		}
		return more, err
	}
	err = s.inParallel(ctx, func(ctx context.Context) error {
		for b := new(block); ; {
			if more, err := read(b); !more || err != nil {
				return err
			}
			malformed := b.parse()
			disordered := s.checkKeys(b)
			var t tally
			if s.adds() {
				t = b.tallyNumbers(&b.Batch, 0)
			} else if t = b.tallyRows(&b.Batch); !s.AnyTies {
				b.rank()
			}
			if err := queue.Run(ctx, b.number, func() error { return cmp.Or(s.join(b, t), disordered, malformed) }); err != nil {
				return err
			}
		}
	})
	return cmp.Or(err, out.file.Close())
}

func (b *block) placeOf(row int) place { return place{b.place.file, b.place.line + int64(row)} }

// checkKeys checks the order of a block's keys, and their part.
func (s *survey) checkKeys(b *block) error {
	if b.KeyType == engines.Int && !s.hashed() && intsInOrder(b.Ints, s.order.Reverse, s.adds()) {
		return nil
	}
	for i := range b.Len() {
		r := b.Record(i)
		if s.hashed() {
			if part := job.HashPartition(b.KeyType, r, b.parts); part != b.part {
				return b.placeOf(i).faultf(Partition, "the key %s belongs in part %d of %d", s.showKey(r), part, b.parts)
			}
		}
		if i > 0 {
			if err := s.checkStep(b.Record(i-1), r, b.placeOf(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// intsInOrder is a shortcut for the usual block. If strict, no key may come twice.
func intsInOrder(keys []int64, reverse, strict bool) bool {
	var flip int64
	if reverse {
		flip = -1
	}
	for i := 1; i < len(keys); i++ {
		if x, y := keys[i-1]^flip, keys[i]^flip; x > y || strict && x == y {
			return false
		}
	}
	return true
}

// checkStep says what is wrong, if anything, with one key following another.
func (s *survey) checkStep(earlier, later engines.Record, at place) error {
	switch order := s.order.Compare(earlier, later); {
	case order > 0:
		return at.faultf(Order, "the key %s comes after %s", s.showKey(later), s.showKey(earlier))
	case order == 0 && s.adds():
		return at.faultf(ExtraRows, "the key %s comes twice in a reduced output", s.showKey(later))
	}
	return nil
}

func (s *survey) showKey(r engines.Record) string {
	if s.order.KeyType == engines.Int {
		return strconv.FormatInt(r.Int, 10)
	}
	return message.Show(r.Text)
}

// rank works out what the block adds to the survey's ranked and tied.
func (b *block) rank() {
	var ranked, rank, changes, firstSum uint64
	b.tied = b.tied[:0]
	for i, key := range b.keys {
		if rank++; i == 0 {
			rank = 0
		} else if key != b.keys[i-1] {
			rank, changes = 0, changes+1
		} else if rank == 1 {
			b.tied = append(b.tied, key)
		}
		if ranked += b.rows[i] * rank; changes == 0 {
			firstSum += b.rows[i]
		}
	}
	b.ranked, b.firstSum, b.lastRows, b.oneKey = ranked, firstSum, rank+1, changes == 0
}

// join adds a block to the survey.
func (s *survey) join(b *block, t tally) error {
	if b.Len() == 0 {
		return nil
	}
	first, last := b.Record(0), b.Record(b.Len()-1)
	follows := s.rows > 0 && (b.part == s.lastPart || !s.hashed())
	if follows {
		if err := s.checkStep(s.last, first, b.place); err != nil {
			return err
		}
	}
	if !s.AnyTies && !s.adds() {
		if !follows || s.order.Compare(s.last, first) != 0 {
			s.lastRows = 0
		} else {
			s.tied = append(s.tied, b.keys[0]) // perhaps again, which does no harm
		}
		s.ranked += b.ranked + b.firstSum*s.lastRows
		if !b.oneKey {
			s.lastRows = 0
		}
		s.lastRows += b.lastRows
		if s.tied = append(s.tied, b.tied...); int64(len(s.tied)) > s.memory/4/memoryPerTiedKey {
			return errUnproven
		}
	}
	s.rows += int64(b.Len())
	s.tally.add(t)
	s.last, s.lastPart = engines.Record{Int: last.Int, Text: append(s.last.Text[:0], last.Text...)}, b.part
	return nil
}
