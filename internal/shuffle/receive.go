package shuffle

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/onesort/onesort/engines"
)

// A Receiver is the [engines.Source] of a reduce task. It fails if a block is
// lost, repeated, out of order or meant for another reducer.
type Receiver struct {
	Reducer int
	Maps    int
	KeyType engines.KeyType

	// Next appends the next block to buffer, or returns [io.EOF]. It is called by
	// one goroutine at a time.
	Next func(buffer []byte) ([]byte, error)

	mu             sync.Mutex
	from, sequence uint32 // of the block that is due
	splits         int
	err            error // io.EOF after the last block
}

// Each implements [engines.Source]. Each block is a split.
func (r *Receiver) Each(ctx context.Context, f func(split int, b *engines.Batch) error) error {
	var b engines.Batch
	for context.Cause(ctx) == nil {
		b.Reset(r.KeyType)
		split, err := r.receive(&b)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpack(&b)
		}
		if err == nil {
			err = f(split, &b)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (r *Receiver) receive(b *engines.Batch) (split int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil {
		return 0, r.err
	}
	b.Data, r.err = r.Next(b.Data)
	if errors.Is(r.err, io.EOF) && int(r.from) != r.Maps {
		r.err = fmt.Errorf("the shuffle ended before block %d of map %d", r.sequence, r.from)
	}
	if r.err == nil {
		r.err = r.check(b.Data)
	}
	r.splits++
	return r.splits - 1, r.err
}

func (r *Receiver) check(block []byte) error {
	var h header
	if _, err := binary.Decode(block, binary.BigEndian, &h); err != nil {
		return errDamaged
	}
	if due := (header{r.from, uint32(r.Reducer), r.sequence, h.Last}); h != due {
		return fmt.Errorf("the shuffle brought the block %+v in place of %+v", h, due)
	}
	if r.sequence++; h.Last {
		r.from, r.sequence = r.from+1, 0
	}
	return nil
}

// Done fails unless every block has been taken.
func (r *Receiver) Done() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !errors.Is(r.err, io.EOF) {
		return errors.Join(errors.New("the shuffled records were not all read"), r.err)
	}
	return nil
}
