package check

import (
	"bytes"
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
	"github.com/onesort/onesort/job"
)

const tightMemory = 256 << 20

func (c *checker) inParallel(ctx context.Context, work func(context.Context) error) error {
	if c.memory < tightMemory && c.hasRun {
		debug.FreeOSMemory() // the last pass's buffers, before this one makes its own
	}
	c.hasRun = true
	group, ctx := errgroup.WithContext(ctx)
	for range c.workers {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}

// eachSplit calls a function from newWorker with every split of the inputs, on
// several goroutines.
func (c *checker) eachSplit(ctx context.Context, newWorker func(context.Context) func(int, *engines.Batch) error) error {
	j := c.streams.rewound(c.job)
	if c.passes++; c.passes > 1 {
		j.Notice = nil
	}
	if j.SplitSize == 0 {
		j.SplitSize = blockSize
	}
	in, err := j.Open(ctx)
	if err != nil {
		return err
	}
	defer in.Close()
	return c.inParallel(ctx, func(ctx context.Context) error { return in.Each(ctx, newWorker(ctx)) })
}

func (c *checker) surveyInput(ctx context.Context) error {
	var mu sync.Mutex
	return c.eachSplit(ctx, func(context.Context) func(int, *engines.Batch) error {
		return func(_ int, b *engines.Batch) error {
			t := tallyOf(b)
			mu.Lock()
			c.in.add(t)
			mu.Unlock()
			return c.requireDistinctSeparator(b)
		}
	})
}

// requireDistinctSeparator refuses keys whose end the output does not show.
func (c *checker) requireDistinctSeparator(b *engines.Batch) error {
	separator := []byte(c.job.OutputSeparator)
	if len(separator) == 0 || c.job.KeepLine {
		return nil
	}
	var row []byte
	for r := range b.Records() {
		row = c.job.AppendRow(row[:0], engines.Record{Int: max(r.Int, -r.Int, 0), Text: r.Text})
		if bytes.Index(row, separator) < len(row)-len(separator)-len("\n") {
			return fmt.Errorf("the key %s holds the output separator %q, so the output cannot be read back", c.showKey(r), separator)
		}
	}
	return nil
}

// An outputSurvey is what one pass shows of an output that is in order.
type outputSurvey struct {
	tally
	counted  tally          // the input rows that counts stand for
	keys     int64          // distinct ones
	greatest engines.Record // the key that comes last in the job's order

	last     engines.Record // the key of the latest row
	lastPart int
}

func (c *checker) surveyOutput(ctx context.Context) error {
	if err := c.listParts(ctx); err != nil {
		return err
	}
	if want := c.job.Partitions; len(c.parts) == 0 || want > 0 && len(c.parts) != want {
		return faultf(Partition, noRow, "want %d part files, but it has %d", max(want, 1), len(c.parts))
	}
	var queue turn.Queue
	err := c.eachBlock(ctx, func(ctx context.Context) func(*block) error {
		return func(b *block) error {
			step, ok := c.surveyBlock(b)
			if !ok || len(b.Data) > blockSize { // do not run ahead with long keys
				return queue.Run(ctx, b.number, step)
			}
			return queue.Do(b.number, step)
		}
	})
	c.outputSurveyed = err == nil
	return err
}

// surveyBlock does what needs no other block, and returns the rest as a step to
// take in order. It says whether the block itself is sound.
func (c *checker) surveyBlock(b *block) (step func() error, ok bool) {
	keys, found := c.checkKeys(b)
	if found == nil {
		found = b.malformed
	}
	t, part, firstRow := tallyOf(&b.Batch), b.part, b.firstRow
	var counted tally
	if c.job.Reduce == job.Count {
		counted = tallyCounted(&b.Batch, c.in.rows)
	}
	var first, last engines.Record
	if t.rows > 0 {
		first, last = keyAt(&b.Batch, 0).Clone(), keyAt(&b.Batch, b.Len()-1).Clone()
	}
	return func() error {
		s := &c.out
		if t.rows > 0 && s.rows > 0 && (part == s.lastPart || c.job.Partitioner == job.Range) {
			if f := c.checkStep(s.last, first, firstRow); f != nil {
				return f
			}
			if c.order.Compare(s.last, first) == 0 {
				keys--
			}
		}
		if found != nil {
			return found
		}
		if t.rows > 0 {
			if s.rows == 0 || c.order.Compare(last, s.greatest) > 0 {
				s.greatest = last
			}
			s.last, s.lastPart, s.keys = last, part, s.keys+keys
			s.add(t)
			s.counted.add(counted)
		}
		return nil
	}, found == nil
}

func keyAt(b *engines.Batch, i int) engines.Record {
	r := b.Record(i)
	r.Value = nil
	return r
}

// checkKeys counts a block's distinct keys, and checks their order and their part.
func (c *checker) checkKeys(b *block) (keys int64, _ *fault) {
	keys, i := countOrdered(&b.Batch, c.order.Reverse, c.job.Reduce != nil)
	if c.job.Partitioner == job.Hash {
		for k := range i {
			if part := job.HashPartition(b.KeyType, b.Record(k), len(c.parts)); part != b.part {
				return 0, faultf(Partition, b.firstRow+int64(k), "the key %s belongs in part %d of %d", c.showKey(b.Record(k)), part, len(c.parts))
			}
		}
	}
	if i < b.Len() {
		return 0, c.checkStep(b.Record(i-1), b.Record(i), b.firstRow+int64(i))
	}
	return keys, nil
}

// countOrdered returns how many rows at the start of b are in order, and how
// many distinct keys they have. If strict, no key may come twice.
func countOrdered(b *engines.Batch, reverse, strict bool) (keys int64, rows int) {
	if b.Len() == 0 {
		return 0, 0
	}
	keys = 1
	if b.KeyType == engines.Int {
		last := b.Ints[0]
		for i, key := range b.Ints[1:] {
			if key == last && !strict {
				continue
			}
			if key == last || (key < last) != reverse {
				return keys, i + 1
			}
			keys, last = keys+1, key
		}
		return keys, b.Len()
	}
	for i := 1; i < b.Len(); i++ {
		switch step := bytes.Compare(b.Bytes(b.Texts[i]), b.Bytes(b.Texts[i-1])); {
		case step == 0 && !strict:
		case step == 0 || (step < 0) != reverse:
			return keys, i
		default:
			keys++
		}
	}
	return keys, b.Len()
}

// checkStep says what is wrong, if anything, with one key following another.
func (c *checker) checkStep(earlier, later engines.Record, row int64) *fault {
	switch order := c.order.Compare(earlier, later); {
	case order > 0:
		return faultf(Order, row, "the key %s comes after %s", c.showKey(later), c.showKey(earlier))
	case order == 0 && c.job.Reduce != nil:
		return faultf(ExtraRows, row, "the key %s comes twice in a reduced output", c.showKey(later))
	}
	return nil
}
