// Package audit holds an engine to its contract while a job runs, so that no
// fault in an engine can reach a committed output.
package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"sync/atomic"
	"time"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/groups"
	"github.com/onesort/onesort/internal/turn"
)

// A Sink passes an engine's blocks on to Next. It counts their records and
// keys, and verifies that the keys are in order and that no block is missing.
type Sink struct {
	Next   engines.Sink
	Order  engines.Order
	Notice func(message string) // may be nil

	Records atomic.Int64
	Groups  int64 // distinct keys; valid once the engine has returned

	failure atomic.Pointer[error] // the first, in case the engine drops it
	queue   turn.Queue
	last    edge
}

// ErrEngine is wrapped by the errors that blame the engine.
var ErrEngine = errors.New("the engine broke its contract")

var errOrder = errors.New("has keys out of order")

// Write implements [engines.Sink].
func (s *Sink) Write(ctx context.Context, block int, b *engines.Batch) error {
	err := s.write(ctx, block, b)
	if err != nil {
		s.failure.CompareAndSwap(nil, &err)
	}
	return err
}

func (s *Sink) write(ctx context.Context, block int, b *engines.Batch) error {
	step := func() error { return nil }
	if b.Len() > 0 {
		keys, ok := groups.Count(b, s.Order)
		first, last := edgeOf(b.Record(0)), edgeOf(b.Record(b.Len()-1))
		if !ok {
			return fmt.Errorf("%w: block %d %w", ErrEngine, block, errOrder)
		}
		step = func() error {
			if s.Groups > 0 && s.Order.Compare(s.last.key, first.key) > 0 {
				return fmt.Errorf("number %d %w", block, errOrder)
			}
			if s.Groups > 0 && s.last.hash == first.hash {
				keys--
			}
			s.Groups, s.last = s.Groups+keys, last
			return nil
		}
	}
	if err := s.queue.Do(block, step); err != nil {
		return blame(err)
	}
	s.Records.Add(int64(b.Len()))
	defer time.AfterFunc(patience, s.explainWait).Stop()
	return s.Next.Write(ctx, block, b)
}

// patience is how long a block waits for an earlier one before the user is
// told. It is no error, as the earlier block may only be slow.
const patience = 10 * time.Second

func (s *Sink) explainWait() {
	if err := s.queue.Check(); errors.Is(err, turn.ErrGap) && s.Notice != nil {
		s.Notice("waiting for the engine: block " + err.Error())
	}
}

func blame(err error) error { return fmt.Errorf("%w: block %w", ErrEngine, err) }

// Check takes the engine's error, and returns the job's. The engine must have
// written from least to most records, unless the next stage ended it with stop,
// which may be nil.
func (s *Sink) Check(err, stop error, least, most int64) error {
	if failure := s.failure.Load(); err == nil && failure != nil {
		err = *failure
	}
	stopped := err != nil && errors.Is(err, stop)
	if err != nil && !stopped {
		return err
	}
	// After a stop there may be blocks beyond the last one that was used.
	if err := s.queue.Check(); err != nil && (!stopped || !errors.Is(err, turn.ErrGap)) {
		return blame(err)
	}
	if n := s.Records.Load(); n > most || n < least && !stopped {
		return fmt.Errorf("%w: it wrote %d records of %d", ErrEngine, n, most)
	}
	return err
}

// An edge stands in for the first or last key of a block, which may be too long
// to keep. Two long keys that start alike are taken to be in order.
type edge struct {
	key  engines.Record
	hash uint64
}

var seed = maphash.MakeSeed()

func edgeOf(r engines.Record) edge {
	const longest = 4 << 10
	key := engines.Record{Int: r.Int, Text: bytes.Clone(r.Text[:min(len(r.Text), longest)])}
	return edge{key, uint64(r.Int) ^ maphash.Bytes(seed, r.Text)}
}
