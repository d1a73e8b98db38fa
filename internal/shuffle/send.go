package shuffle

import (
	"context"
	"encoding/binary"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
)

// A Partitioner returns the reducer of record i of b. It sees the records of
// one map task in order.
type Partitioner func(b *engines.Batch, i int) int

// A Sender is the [engines.Sink] of a map task.
type Sender struct {
	Map       int
	Reducers  int
	Partition Partitioner
	Memory    int64 // for the blocks that are being filled

	// Send is called by one goroutine at a time, and must not keep the block.
	Send func(reducer int, block []byte) error

	Records, Bytes int64 // sent so far

	queue  turn.Queue
	blocks [][]byte // for each reducer
	sent   []uint32
}

// largestBlock is about what a reducer sorts within its CPU's cache.
const largestBlock = 512 << 10

// Write implements [engines.Sink].
func (s *Sender) Write(ctx context.Context, number int, b *engines.Batch) error {
	return s.queue.Run(ctx, number, func() error {
		s.prepare()
		full := int(min(s.Memory/int64(2*s.Reducers), largestBlock)) // append may double a block
		for i := range b.Len() {
			reducer := 0
			if s.Reducers > 1 {
				reducer = s.Partition(b, i)
			}
			if s.blocks[reducer] = appendRecord(s.blocks[reducer], b, i); len(s.blocks[reducer]) < full {
				continue
			}
			if err := s.flush(reducer, false); err != nil {
				return err
			}
			if cap(s.blocks[reducer]) > 2*full { // after a long row
				s.blocks[reducer] = make([]byte, headerSize)
			}
		}
		s.Records += int64(b.Len())
		return nil
	})
}

func (s *Sender) prepare() {
	for len(s.blocks) < s.Reducers {
		s.blocks, s.sent = append(s.blocks, make([]byte, headerSize)), append(s.sent, 0)
	}
}

func (s *Sender) flush(reducer int, last bool) error {
	block := s.blocks[reducer]
	if _, err := binary.Encode(block, binary.BigEndian, header{uint32(s.Map), uint32(reducer), s.sent[reducer], last}); err != nil {
		return err
	}
	s.blocks[reducer] = block[:headerSize]
	s.sent[reducer]++
	s.Bytes += int64(len(block))
	return s.Send(reducer, block)
}

// Complete sends every reducer a last block, even an empty one, by which it
// knows that it has had all.
func (s *Sender) Complete() error {
	s.prepare()
	err := s.queue.Check()
	for reducer := 0; reducer < s.Reducers && err == nil; reducer++ {
		err = s.flush(reducer, true)
	}
	return err
}
