package check

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
	"github.com/onesort/onesort/job"
)

// This file is the quick test. An output is right if its keys are in order, and
// if it has the same rows as the inputs, each with the same rank among the rows
// of its key. Sums of fingerprints show the last two without a sort.

// canReadKeysBack reports whether the output shows the key of every input row.
func (c *checker) canReadKeysBack(in *input) bool {
	j := c.job
	return in.Pairs() && cmp.Or(j.OutputSeparator, "\t") == "\t" && j.Limit == nil && j.Reduce != job.Unique && !j.Rank
}

// errUnproven ends the quick test without a verdict.
var errUnproven = errors.New("unproven")

// provePairs returns true if the output is right, and a fault if it is
// malformed or out of order. Otherwise the general method must decide.
func (c *checker) provePairs(ctx context.Context, in *input) (bool, error) {
	want, err := c.tallyInput(ctx, in)
	if err != nil {
		return false, err
	}
	s := survey{checker: c, order: in.Order()}
	err = s.run(ctx, in.Header())
	// A text key that holds a tab, as a whole row may, is misread. So what seems a fault needs the sort.
	if _, isFault := errors.AsType[*fault](err); isFault && s.order.KeyType == engines.Text || errors.Is(err, errUnproven) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	proven := s.tally == want && !want.inexact
	if proven && len(s.tied) > 0 {
		ranked, err := c.rankInput(ctx, s.tied)
		if err != nil {
			return false, err
		}
		proven = ranked == s.ranked
	}
	if proven {
		c.outputRows = s.rows
	}
	return proven, nil
}

func (c *checker) tallyInput(ctx context.Context, in *input) (all tally, err error) {
	var mu sync.Mutex
	err = c.readInput(ctx, in, func(context.Context) func(int, *engines.Batch) error {
		var f fingerprints
		return func(_ int, b *engines.Batch) error {
			var t tally
			if c.adds() {
				t = f.tallyNumbers(b, 1) // a row to count has no value
			} else {
				t = f.tallyRows(b)
			}
			mu.Lock()
			defer mu.Unlock()
			all.add(t)
			c.inputRows += int64(b.Len())
			return nil
		}
	})
	return all, err
}

// rankInput returns the sum of each row's fingerprint times the number of
// earlier rows with its key. Only the tied keys have such rows.
func (c *checker) rankInput(ctx context.Context, tied []uint64) (ranked uint64, err error) {
	in, err := c.openInput(ctx)
	if err != nil {
		return 0, err
	}
	table := newRankTable(tied)
	var queue turn.Queue
	err = c.readInput(ctx, in, func(ctx context.Context) func(int, *engines.Batch) error {
		var f fingerprints
		var ranks []*uint64
		return func(split int, b *engines.Batch) error {
			keys, rows := f.ofRows(b)
			ranks = ranks[:0]
			for i, key := range keys {
				if rank := table.find(key); rank != nil {
					rows[len(ranks)], ranks = rows[i], append(ranks, rank)
				}
			}
			return queue.Run(ctx, split, func() error {
				sum := ranked
				for i, rank := range ranks {
					sum += rows[i] * *rank
					*rank++
				}
				ranked = sum
				return nil
			})
		}
	})
	return ranked, err
}
