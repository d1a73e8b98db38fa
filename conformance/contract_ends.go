package conformance

import (
	"context"
	"math"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
)

// These are the two ends between which the contract cases put an engine. They
// do everything that the interface allows them, however unkind.

// poison overwrites a batch once its loan is over.
const (
	poisonByte = 0xdb
	poisonInt  = -0x2424242424242425
)

type source struct {
	keyType engines.KeyType
	splits  [][]pair
	scatter bool                  // lay fields out backwards, with gaps
	before  func(split int) error // runs before a split is handed over

	next, handed atomic.Int64
}

func (s *source) Each(ctx context.Context, f func(int, *engines.Batch) error) error {
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		split := int(s.next.Add(1) - 1)
		if split >= len(s.splits) {
			return nil
		}
		if s.before != nil {
			if err := s.before(split); err != nil {
				return err
			}
		}
		if err := s.lend(split, f); err != nil {
			return err
		}
	}
}

func (s *source) lend(split int, f func(int, *engines.Batch) error) error {
	b := engines.Batch{KeyType: s.keyType}
	if s.scatter {
		for _, p := range slices.Backward(s.splits[split]) {
			b.Store([]byte("gap"))
			b.Append(p.record(s.keyType))
		}
		slices.Reverse(b.Ints)
		slices.Reverse(b.Texts)
		slices.Reverse(b.Values)
	} else {
		for _, p := range s.splits[split] {
			b.Append(p.record(s.keyType))
		}
	}
	b.Data = slices.Clip(b.Data) // no slack to read past the last field

	lent := b
	s.handed.Add(1)
	err := f(split, &lent)
	for i := range b.Data {
		b.Data[i] = poisonByte
	}
	for i := range b.Ints {
		b.Ints[i] = poisonInt
	}
	return err
}

func (p pair) record(t engines.KeyType) engines.Record {
	if t == engines.Text {
		return engines.Record{Text: []byte(p.key), Value: []byte(p.value)}
	}
	n, _ := strconv.ParseInt(p.key, 10, 64) // a pair's key is valid
	return engines.Record{Int: n, Value: []byte(p.value)}
}

func pairsOf(b *engines.Batch) []pair {
	pairs := make([]pair, 0, b.Len())
	for r := range b.Records() {
		key := string(r.Text)
		if b.KeyType == engines.Int {
			key = strconv.FormatInt(r.Int, 10)
		}
		pairs = append(pairs, pair{key, string(r.Value)})
	}
	return pairs
}

type sink struct {
	src    *source
	waits  bool                  // a call waits for all earlier blocks
	before func(block int) error // runs before a block is taken

	capacity int // records that fit before a write fails

	mu     sync.Mutex
	blocks map[int][]pair
	turn   int           // the lowest block not yet written
	moved  chan struct{} // closed and replaced when turn moves
	fault  *Fault
}

func newSink(src *source) *sink {
	return &sink{src: src, capacity: math.MaxInt, blocks: map[int][]pair{}, moved: make(chan struct{})}
}

func (s *sink) Write(ctx context.Context, block int, b *engines.Batch) error {
	early := int(s.src.handed.Load()) < len(s.src.splits)
	if s.before != nil {
		if err := s.before(block); err != nil {
			return err
		}
	}
	if err := s.await(ctx, block); err != nil {
		return err
	}
	pairs := pairsOf(b)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.capacity -= len(pairs); s.capacity < 0 {
		return errInjected
	}
	switch {
	case early:
		s.fault = faultf(Blocks, "block %d was written before all splits were read", block)
	case s.blocks[block] != nil:
		s.fault = faultf(Blocks, "block %d was written twice", block)
	case len(pairs) > 0 && b.KeyType != s.src.keyType:
		s.fault = faultf(Blocks, "block %d has %v keys in a sort of %v keys", block, b.KeyType, s.src.keyType)
	}
	s.blocks[block] = pairs
	for s.blocks[s.turn] != nil {
		s.turn++
	}
	close(s.moved)
	s.moved = make(chan struct{})
	return nil
}

func (s *sink) await(ctx context.Context, block int) error {
	for {
		s.mu.Lock()
		turn, moved := s.turn, s.moved
		s.mu.Unlock()
		if !s.waits || block <= turn || ctx.Err() != nil {
			return ctx.Err()
		}
		select {
		case <-moved:
		case <-ctx.Done():
		}
	}
}

// output joins the blocks of a finished sort.
func (s *sink) output() ([]pair, *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fault != nil {
		return nil, s.fault
	}
	if s.turn != len(s.blocks) {
		return nil, faultf(Blocks, "block %d was never written, though others were", s.turn)
	}
	var all []pair
	for block := range s.turn {
		all = append(all, s.blocks[block]...)
	}
	return all, nil
}
