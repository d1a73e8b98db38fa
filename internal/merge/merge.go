// Package merge merges inputs that are each in order already, in constant memory.
//
// It does not use a heap, whose branches are mispredicted for every record.
// A round looks at a window of the next records of each input. One window ends
// first, and no record beyond any window can come before its last. So the round
// takes the records up to that one from every window, in the order of the
// inputs. A few rounds make a block, which a worker puts in order with a stable
// radix sort while another worker reads on.
package merge

import (
	"context"
	"slices"
	"sort"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/radix"
)

// An Input gives the records of one file.
type Input interface {
	// Next returns the next records, which may be none, or nil at the end. They
	// are valid until the next call.
	Next() (*engines.Batch, error)

	// Place returns the file and the line of record i in the latest batch.
	Place(i int) string
}

// A Merger merges its inputs. Records with equal keys keep the inputs' order.
type Merger struct {
	order     engines.Order
	blockSize int

	mu      sync.Mutex // held to fill a block
	cursors []*cursor  // of the inputs that have not ended
	blocks  int
	err     error
}

// New returns a Merger whose blocks take about blockSize bytes.
func New(inputs []Input, order engines.Order, blockSize int) *Merger {
	m := &Merger{order: order, blockSize: blockSize}
	for _, in := range inputs {
		m.cursors = append(m.cursors, &cursor{Input: in})
	}
	return m
}

// Run writes all records to dst.
func (m *Merger) Run(ctx context.Context, dst engines.Sink, workers int) error {
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error {
			sorter := radix.Sorter{Order: m.order}
			var block engines.Batch
			for ctx.Err() == nil {
				number, err := m.fill(&block)
				if err != nil || block.Len() == 0 {
					return err
				}
				block.Store(make([]byte, mem.Overrun))
				if err := dst.Write(ctx, number, sorter.Sort(&block)); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// Drain reads what Run has left. Its first rows were the right ones only if the
// rest is in order too.
func (m *Merger) Drain() error {
	for _, c := range m.cursors {
		for m.err == nil && !c.ended {
			c.rest = engines.Batch{}
			m.err = c.refill(m.order)
		}
	}
	return m.err
}

// fill gives block the next records, not yet sorted, and returns its number.
func (m *Merger) fill(block *engines.Batch) (number int, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	block.Reset(m.order.KeyType)
	for m.err == nil && len(m.cursors) > 0 && len(block.Data)+16*block.Len() < m.blockSize {
		m.err = m.round(block)
	}
	m.blocks++
	return m.blocks - 1, m.err
}

func (m *Merger) round(block *engines.Batch) error {
	window := max(m.blockSize/(32*len(m.cursors)), 1)
	for _, c := range m.cursors {
		if err := c.open(window, m.order); err != nil {
			return err
		}
	}
	if m.cursors = slices.DeleteFunc(m.cursors, func(c *cursor) bool { return c.window == 0 }); len(m.cursors) == 0 {
		return nil
	}
	first := slices.MinFunc(m.cursors, func(a, b *cursor) int { return m.order.Compare(a.bound, b.bound) })

	// Records that tie with the bound are taken only from the inputs up to
	// first, which may have more of them to come.
	past := 1
	for _, c := range m.cursors {
		c.move(block, sort.Search(c.window, func(i int) bool { return m.order.Compare(c.record(i), first.bound) >= past }))
		if c == first {
			past = 0
		}
	}
	return nil
}
