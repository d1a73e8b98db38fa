package conformance

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/onesort/onesort/engines"
)

// A contractCase holds a Go engine to one promise of its interface. Every
// trial also checks block numbers, lent batches, goroutines and files.
type contractCase struct {
	name, why string
	run       func(context.Context, setup) *Fault
}

func contractCases() []contractCase {
	return []contractCase{
		{"contract/description", "Flags, results and \"auto\" rely on Name and Estimate.", description},
		{"contract/lent-batches", "The source reuses a batch as soon as its loan ends.", lentBatches},
		{"contract/no-records", "An input may have no splits, or only empty ones.", noRecords},
		{"contract/uneven-splits", "Splits may be empty, tiny or large, with fields anywhere in Data.", unevenSplits},
		{"contract/late-split", "Ties follow split numbers, not the order in which splits arrive.", lateSplit},
		{"contract/any-bytes", "Keys and values may be empty, or hold tabs, line ends and any other byte.", anyBytes},
		{"contract/waiting-sink", "A write may wait for all earlier blocks.", waitingSink},
		{"contract/limit", "A limit may drop only the records after it.", limitHint},
		{"contract/combine", "A combiner gets sorted records, with no gaps in a key's input order.", combineHint},
		{"contract/memory", "An engine sorts within its cap, or refuses as its estimate foretold.", memoryCap},
		{"contract/concurrent", "One engine value serves several sorts at once.", concurrent},
		{"contract/source-fails", "A read error must not pass for the end of the input.", sourceFails},
		{"contract/sink-fails", "A write error must surface, and release the writers that wait.", sinkFails},
		{"contract/combine-fails", "A combiner's error must surface.", combineFails},
		{"contract/disk-fails", "An error from a spill file must surface.", diskFails},
		{"contract/cancel", "Cancelling stops a sort before, during and after reading.", cancellation},
	}
}

func description(_ context.Context, s setup) *Fault {
	if s.engine.Name() == "" {
		return faultf(Description, "Name is empty")
	}
	// The last size is past 32 bits in both fields.
	var previous int64
	for _, records := range []int64{0, 1e3, 1e6, 1e10} {
		e := s.engine.Estimate(engines.Size{Records: records, Bytes: 10 * records}, s.opts)
		if e.Memory < 0 || e.Temp < 0 || e.Memory+e.Temp < previous {
			return faultf(Description, "Estimate for %d records is %+v, after %d bytes for fewer", records, e, previous)
		}
		previous = e.Memory + e.Temp
	}
	return nil
}

// each runs check on every value until one gives a fault.
func each[T any](values []T, check func(T) *Fault) *Fault {
	for _, v := range values {
		if fault := check(v); fault != nil {
			return fault
		}
	}
	return nil
}

// everyOrder runs check on a trial of each key type and direction.
func (s setup) everyOrder(check func(*trial) *Fault) *Fault {
	text := recipe{rows: trialRows / 2, keys: "words"}.pairs()
	return each([]bool{false, true}, func(reverse bool) *Fault {
		s.opts.Reverse = reverse
		return each([]*trial{s.ints(), s.trial(engines.Text, text)}, check)
	})
}

func lentBatches(ctx context.Context, s setup) *Fault {
	return s.everyOrder(func(t *trial) *Fault { return t.sorts(ctx) })
}

func noRecords(ctx context.Context, s setup) *Fault {
	return each([]int{0, 1, 9}, func(splits int) *Fault {
		t := s.trial(engines.Int, nil)
		t.src.splits = make([][]pair, splits)
		return t.sorts(ctx)
	})
}

func unevenSplits(ctx context.Context, s setup) *Fault {
	return s.everyOrder(func(t *trial) *Fault {
		t.src.scatter, t.src.splits = true, nil
		rest := t.input
		for _, size := range []int{0, 0, 1, 513, 0, 2, 512, 1, 1, 0, 511, trialRows, 0} {
			size = min(size, len(rest))
			t.src.splits, rest = append(t.src.splits, rest[:size]), rest[size:]
		}
		return t.sorts(ctx)
	})
}

// nudge is how long a source or sink stalls to let other goroutines overtake.
const nudge = 20 * time.Millisecond

func lateSplit(ctx context.Context, s setup) *Fault {
	return each(someSplits(), func(split int) *Fault {
		t := s.ints()
		t.src.before = at(split, stall)
		return t.sorts(ctx)
	})
}

func anyBytes(ctx context.Context, s setup) *Fault {
	r := rand.New(rand.NewPCG(1, 1))
	alphabet := []string{"\x00", "\x00", "\t", "\n", "\r", "\xff"}
	input := make([]pair, trialRows/2)
	for i := range input {
		input[i] = pair{spell(r, r.IntN(4)*r.IntN(4), alphabet), spell(r, r.IntN(3), alphabet)}
	}
	for b := range 256 {
		input = append(input, pair{string([]byte{byte(b)}), string([]byte{byte(b)})})
	}
	nothing := make([]pair, trialRows)
	return each([]bool{false, true}, func(reverse bool) *Fault {
		s.opts.Reverse = reverse
		return cmp.Or(s.trial(engines.Text, input).sorts(ctx), s.trial(engines.Text, nothing).sorts(ctx))
	})
}

// manyBlocks returns a trial whose output few engines would write as one block.
func (s setup) manyBlocks() *trial {
	s.opts.Spill.Buffer *= 64
	t := s.trial(engines.Int, recipe{rows: 2000, keys: "hot", values: "kilobytes"}.pairs())
	t.dst.waits = true
	return t
}

func waitingSink(ctx context.Context, s setup) *Fault {
	t := s.manyBlocks()
	t.dst.before = at(0, stall)
	return t.sorts(ctx)
}

func limitHint(ctx context.Context, s setup) *Fault {
	limits := []int64{1, 100, trialRows - 1, trialRows}
	return s.everyOrder(func(t *trial) *Fault {
		t.opts.Limit, limits = limits[0], limits[1:]
		return t.sorts(ctx)
	})
}

func combineHint(ctx context.Context, s setup) *Fault {
	return s.everyOrder(func(t *trial) *Fault {
		var unsorted atomic.Bool
		t.opts.Combine = func(dst, sorted *engines.Batch) error {
			if !slices.IsSortedFunc(slices.Collect(sorted.Records()), t.opts.Compare) {
				unsorted.Store(true)
			}
			return concatenateBatch(dst, sorted)
		}
		fault := t.sorts(ctx)
		if unsorted.Load() {
			return t.explain(faultf(Order, "Combine was given a batch that is not sorted"))
		}
		return fault
	})
}

func memoryCap(ctx context.Context, s setup) *Fault {
	t := s.manyBlocks()
	t.opts.Memory = 2 << 20
	t.src.splits = slices.Collect(slices.Chunk(t.input, 20))
	fault, err := t.sort(ctx)
	if fault != nil || !errors.Is(err, engines.ErrMemory) {
		return cmp.Or(fault, t.verify(err))
	}
	size := engines.Size{Records: int64(len(t.input))}
	for _, p := range t.input {
		size.Bytes += int64(len(p.value))
	}
	if e := t.engine.Estimate(size, t.opts); e.Memory <= t.opts.Memory {
		return t.explain(faultf(Description, "Estimate said that %d bytes would do, but Sort failed within %d: %v", e.Memory, t.opts.Memory, err))
	}
	return nil
}

func concurrent(ctx context.Context, s setup) *Fault {
	keys := []string{"repeated", "hot", "few", "falling"}
	faults := make(chan *Fault, len(keys))
	for _, name := range keys {
		t := s.trial(engines.Int, recipe{rows: trialRows, keys: name}.pairs())
		t.src.before = at(1, stall) // so that the sorts overlap even on one CPU
		go func() { faults <- unlessPanic(func() *Fault { return t.sorts(ctx) }) }()
	}
	var first *Fault
	for range keys {
		first = cmp.Or(first, <-faults)
	}
	return first
}
