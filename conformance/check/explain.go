package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/big"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
	"github.com/onesort/onesort/job"
)

// The passes in this file run only on a wrong output. They turn a difference
// between fingerprints into rows that a person can look up.

// outputRows yields the output's rows with their numbers. It sets err if it fails.
func (c *checker) outputRows(ctx context.Context, err *error) iter.Seq2[int64, engines.Record] {
	return func(yield func(int64, engines.Record) bool) {
		var r *outputReader
		r, *err = c.openOutput(ctx)
		defer r.close()
		cursor := outputCursor{reader: r}
		for more, wanted := true, true; more && wanted && *err == nil; {
			more, *err = cursor.next(func(b *block) error {
				for i := 0; i < b.Len() && wanted; i++ {
					wanted = yield(b.firstRow+int64(i), b.Record(i))
				}
				return nil
			})
		}
	}
}

// explainLost finds where a row belongs whose key the output lacks.
func (c *checker) explainLost(ctx context.Context, lost engines.Record) error {
	var err error
	part, place, end := anyPart, int64(0), c.out.rows
	if c.job.Partitioner == job.Hash {
		part = job.HashPartition(c.order.KeyType, lost, len(c.parts))
		bounds := append(c.partStarts[part:len(c.parts):len(c.parts)], end)
		place, end = bounds[0], bounds[1]
	}
	for row, r := range c.outputRows(ctx, &err) {
		if row < place {
			continue
		}
		if row == end || c.order.Compare(r, lost) > 0 {
			break
		}
		place++
	}
	if err != nil {
		return err
	}
	what := "row " + c.showRow(lost)
	if c.job.Reduce != nil {
		what = "key " + c.showKey(lost)
	}
	return c.withTotals(&fault{LostRows, place, part, "the " + what + " is missing"})
}

// withTotals names a fault by the number of rows in all, where that is known.
// Otherwise a row whose key was changed would pass for a lost one.
func (c *checker) withTotals(f *fault) *fault {
	want := c.in.rows
	if c.job.Reduce != nil || c.limited() || f.property == TieOrder {
		return f
	}
	if c.job.Limit != nil {
		want = min(want, *c.job.Limit)
	}
	switch f.property = ChangedRows; {
	case c.out.rows == want:
		return f
	case c.out.rows < want:
		f.property = LostRows
	default:
		f.property = ExtraRows
	}
	f.detail += fmt.Sprintf(" (%s in all, want %d)", countRows(c.out.rows), want)
	return f
}

// explain describes an entry whose two sides disagree.
func (m *comparison) explain(ctx context.Context, e *entry) error {
	var err error
	next, stop := iter.Pull2(m.outputRows(ctx, &err))
	defer stop()
	row, first, ok := next()
	for ok && row < e.firstRow {
		row, first, ok = next()
	}
	if !ok {
		return cmp.Or(err, errChanged)
	}
	first = first.Clone()

	f := m.describe(e, first)
	if m.numbers || m.AnyTies || e.in == 0 {
		return m.withTotals(f)
	}
	// Walk both sides of the key's rows as far as they agree.
	got, left := first, e.out
	walkErr := m.eachRowOfKey(ctx, first, func(want engines.Record) bool {
		switch {
		case left == 0:
			f.detail += fmt.Sprintf("; want %s next", m.showRow(want))
		case !bytes.Equal(got.Value, want.Value):
			f.detail += fmt.Sprintf("; got %s, want %s", m.showRow(got), m.showRow(want))
		default:
			f.row, left = f.row+1, left-1
			_, got, _ = next()
			return true
		}
		return false
	})
	return cmp.Or[error](walkErr, err, m.withTotals(f))
}

func (m *comparison) describe(e *entry, first engines.Record) *fault {
	key := m.showKey(first)
	switch {
	case e.in == 0:
		return faultf(ExtraRows, e.firstRow, "the inputs do not give %s", m.showRow(first))
	case m.numbers:
		// The entry holds the output's number less the right one.
		excess := new(big.Int).Lsh(big.NewInt(int64(e.ordered)), 64)
		excess.Add(excess, new(big.Int).SetUint64(e.sum))
		got, _ := new(big.Int).SetString(string(first.Value), 10)
		return faultf(ChangedRows, e.firstRow, "the key %s has %s, want %s", key, first.Value, got.Sub(got, excess))
	case e.in > e.out:
		return faultf(LostRows, e.firstRow, "the key %s has %s, want %d", key, countRows(e.out), e.in)
	case e.in < e.out:
		return faultf(ExtraRows, e.firstRow, "the key %s has %s more than in the inputs", key, countRows(e.out-e.in))
	case e.sum == 0:
		return faultf(TieOrder, e.firstRow, "the rows of key %s are not in input order", key)
	case m.job.Reduce == job.Unique:
		return faultf(ChangedRows, e.firstRow, "the key %s does not have its first value", key)
	}
	return faultf(ChangedRows, e.firstRow, "the rows of key %s differ from the inputs'", key)
}

// eachRowOfKey calls f with the inputs' rows of one key, in order, while it returns true.
func (c *checker) eachRowOfKey(ctx context.Context, key engines.Record, f func(engines.Record) bool) error {
	var queue turn.Queue
	errDone := errors.New("done")
	err := c.eachSplit(ctx, func(ctx context.Context) func(int, *engines.Batch) error {
		return func(split int, b *engines.Batch) error {
			return queue.Run(ctx, split, func() error {
				for r := range b.Records() {
					if c.order.Compare(r, key) == 0 && !f(r) {
						return errDone
					}
				}
				return nil
			})
		}
	})
	if errors.Is(err, errDone) {
		return nil
	}
	return err
}
