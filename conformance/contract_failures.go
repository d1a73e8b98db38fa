package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/onesort/onesort/engines"
)

// someSplits are the first, a middle and the last split of an ordinary trial.
func someSplits() []int { return []int{0, trialRows / splitRows / 2, trialRows/splitRows - 1} }

// at returns a hook that runs f for one split or block.
func at(target int, f func() error) func(int) error {
	return func(i int) error {
		if i == target {
			return f()
		}
		return nil
	}
}

func inject() error { return errInjected }

func stall() error {
	time.Sleep(nudge)
	return nil
}

func sourceFails(ctx context.Context, s setup) *Fault {
	return each(someSplits(), func(split int) *Fault {
		t := s.ints()
		t.src.before = at(split, inject)
		return t.fails(ctx, errInjected, LostError, fmt.Sprintf("the source failed at split %d", split))
	})
}

func sinkFails(ctx context.Context, s setup) *Fault {
	first := s.manyBlocks()
	first.dst.before = at(0, func() error { return errors.Join(stall(), errInjected) })
	if fault := first.fails(ctx, errInjected, LostError, "the sink failed at block 0"); fault != nil {
		return fault
	}
	last := s.ints()
	last.dst.capacity = trialRows - 1
	return last.fails(ctx, errInjected, LostError, "the sink failed at the last record")
}

// surfaces demands errInjected if the engine met it, and otherwise the right output.
func (t *trial) surfaces(ctx context.Context, met *atomic.Bool, event string) *Fault {
	fault, err := t.sort(ctx)
	switch {
	case fault != nil || errors.Is(err, errInjected):
		return fault
	case met.Load():
		return t.explain(faultf(LostError, "%s, but Sort returned %v", event, err))
	}
	return t.verify(err)
}

func combineFails(ctx context.Context, s setup) *Fault {
	var called atomic.Bool
	t := s.ints()
	t.opts.Combine = func(_, _ *engines.Batch) error {
		called.Store(true)
		return errInjected
	}
	return t.surfaces(ctx, &called, "Combine failed")
}

func diskFails(ctx context.Context, s setup) *Fault {
	return each([]string{"create", "write", "read"}, func(kind string) *Fault {
		// Try ever later operations, until the engine no longer gets that far.
		for n := int64(1); ; n *= 3 {
			t := s.ints()
			t.disk.failAt(kind, n)
			fault := t.surfaces(ctx, &t.disk.failed, fmt.Sprintf("%s number %d on a spill file failed", kind, n))
			if fault != nil || !t.disk.failed.Load() {
				return fault
			}
		}
	})
}

func cancellation(ctx context.Context, s setup) *Fault {
	// cancelled runs a trial whose context ends when arrange has it end.
	cancelled := func(t *trial, when string, arrange func(cancel func() error)) *Fault {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		arrange(func() error { cancel(); return nil })
		return t.fails(ctx, context.Canceled, Cancellation, "the context ended "+when)
	}
	before := cancelled(s.ints(), "before the call", func(cancel func() error) { _ = cancel() })
	reading := each(someSplits(), func(split int) *Fault {
		t := s.ints()
		return cancelled(t, fmt.Sprintf("at split %d", split), func(cancel func() error) { t.src.before = at(split, cancel) })
	})
	t := s.manyBlocks()
	writing := cancelled(t, "at block 0", func(cancel func() error) { t.dst.before = at(0, cancel) })
	return cmp.Or(before, reading, writing)
}
