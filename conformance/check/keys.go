package check

import (
	"context"
	"fmt"
	"strconv"

	"github.com/dgryski/go-farm"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
	"github.com/onesort/onesort/job"
)

// A comparison matches the output's rows with the inputs', key by key.
type comparison struct {
	*checker
	tiesOnly     bool // the rows are known to be the same, so keys with one row are right
	numbers      bool // values are counts or sums
	table        table
	pass, passes uint64
}

// An item is a row that the current pass takes.
type item struct {
	id    id
	index int32 // in its batch
	atEnd bool  // its key is the last within the limit, so it may have been cut off
}

func (c *checker) compareKeys(ctx context.Context, sameRows bool) error {
	m := comparison{checker: c, tiesOnly: sameRows, numbers: c.job.Reduce == job.Count || c.job.Reduce == job.Sum}
	ids := c.out.keys
	if sameRows {
		ids = min(ids, c.out.rows-c.out.keys)
	} else if c.limited() && c.AnyTies {
		ids = c.out.rows
	}
	m.table, m.passes = planTable(ids, c.memory/4)
	for m.pass = range m.passes {
		if m.pass > 0 {
			clear(m.table)
		}
		if err := m.enterOutput(ctx); err != nil {
			return err
		}
		lost, err := m.matchInput(ctx)
		if err != nil {
			return err
		}
		if lost != nil {
			return c.explainLost(ctx, *lost)
		}
		if e := m.firstMismatch(); e != nil {
			return m.explain(ctx, e)
		}
	}
	return nil
}

// eachItem calls f with the rows of b that belong in this pass.
func (m *comparison) eachItem(b *engines.Batch, f func(item) error) error {
	limited := m.limited()
	for i, span := range b.Values {
		it := item{index: int32(i)}
		if limited {
			order := m.order.Compare(b.Record(i), m.out.greatest)
			if order > 0 {
				continue
			}
			it.atEnd = order == 0 && m.job.Reduce == nil
		}
		if b.KeyType == engines.Int {
			it.id.spread = combine(0, uint64(b.Ints[i]))
		} else {
			it.id.spread, it.id.rest = farm.Fingerprint128(b.Bytes(b.Texts[i]))
		}
		if it.atEnd && m.AnyTies { // any of the key's rows will do, so each is looked up by itself
			low, high := farm.Fingerprint128(b.Bytes(span))
			it.id = id{combine(low, it.id.spread), combine(high, it.id.rest)}
		}
		if it.id.pass(m.passes) != m.pass {
			continue
		}
		if err := f(it); err != nil {
			return err
		}
	}
	return nil
}

// valueOf returns a number, or else a fingerprint.
func (m *comparison) valueOf(b *engines.Batch, it item) (uint64, error) {
	value := b.Bytes(b.Values[it.index])
	switch {
	case !m.numbers:
		return farm.Fingerprint64(value), nil
	case len(value) == 0 && m.job.Reduce == job.Count:
		return 1, nil // an input row
	}
	n, err := strconv.ParseInt(string(value), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("cannot sum the values: %w", err)
	}
	return uint64(n), nil
}

// enterOutput fills the table. Rows of one key come together, and are added up first.
func (m *comparison) enterOutput(ctx context.Context) error {
	var queue turn.Queue
	var run entry
	err := m.eachBlock(ctx, func(ctx context.Context) func(*block) error {
		return func(b *block) error {
			return queue.Run(ctx, b.number, func() error {
				return m.eachItem(&b.Batch, func(it item) error {
					if run.out == 0 || it.id != run.id {
						if err := m.enter(&run); err != nil {
							return err
						}
						run = entry{id: it.id, firstRow: b.firstRow + int64(it.index)}
					}
					value, err := m.valueOf(&b.Batch, it)
					m.add(&run, value)
					return err
				})
			})
		}
	})
	if err != nil {
		return err
	}
	return m.enter(&run)
}

func (m *comparison) add(e *entry, value uint64) {
	switch {
	case m.numbers:
		e.addNumber(int64(value))
	case m.AnyTies:
		e.sum += value
	default:
		e.sum += value
		e.ordered += combine(value, uint64(e.out))
	}
	e.out++
}

func (m *comparison) enter(run *entry) error {
	if run.out == 0 || run.out == 1 && m.tiesOnly {
		return nil
	}
	e, err := m.table.find(run.id)
	if err != nil {
		return err
	}
	if e.out == 0 {
		*e = *run
	} else { // the same row again, among the last key's
		e.out, e.sum = e.out+run.out, e.sum+run.sum
	}
	return nil
}

// A match is an input row and its entry, which is free if the output lacks its key.
type match struct {
	entry *entry
	value uint64
	index int32
	atEnd bool
}

// matchInput takes the inputs' rows out of the table. It returns the first row
// whose key the output lacks, if there is one.
func (m *comparison) matchInput(ctx context.Context) (lost *engines.Record, err error) {
	var queue turn.Queue
	err = m.eachSplit(ctx, func(ctx context.Context) func(int, *engines.Batch) error {
		var matches []match
		return func(split int, b *engines.Batch) (err error) {
			if matches, err = m.lookUp(matches[:0], b); err != nil {
				return err
			}
			return queue.Run(ctx, split, func() error {
				for _, row := range matches {
					if row.entry.out > 0 {
						m.subtract(row.entry, row.value, row.atEnd)
					} else if lost == nil {
						lost = new(b.Record(int(row.index)).Clone())
					}
				}
				return nil
			})
		}
	})
	return lost, err
}

// lookUp appends b's matches. It reads only fields that subtract leaves alone,
// so it need not wait for its turn.
func (m *comparison) lookUp(matches []match, b *engines.Batch) ([]match, error) {
	err := m.eachItem(b, func(it item) error {
		e, err := m.table.find(it.id)
		if err != nil || e.out == 0 && (m.tiesOnly || it.atEnd) {
			return err
		}
		value, err := m.valueOf(b, it)
		matches = append(matches, match{e, value, it.index, it.atEnd})
		return err
	})
	return matches, err
}

func (m *comparison) subtract(e *entry, value uint64, atEnd bool) {
	unique := m.job.Reduce == job.Unique
	switch {
	case m.numbers:
		e.subtractNumber(int64(value))
		e.in = 1
	case (unique || atEnd) && e.in == e.out:
		// The output has as many of this key's rows as it should.
	case unique && m.AnyTies && e.sum != value:
		// A later row may be the one that the output has.
	case m.AnyTies:
		e.sum -= value
		e.in++
	default:
		e.sum -= value
		e.ordered -= combine(value, uint64(e.in))
		e.in++
	}
}

func (m *comparison) firstMismatch() (first *entry) {
	for i := range m.table {
		e := &m.table[i]
		if (e.in != e.out || e.sum != 0 || e.ordered != 0) && (first == nil || e.firstRow < first.firstRow) {
			first = e
		}
	}
	return first
}
