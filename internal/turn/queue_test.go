package turn

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

func TestStepsRunInOrder(t *testing.T) {
	var q Queue
	var ran []int
	var wg sync.WaitGroup
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(500) {
		step := func() error { ran = append(ran, n); return nil }
		wg.Go(func() {
			if n%3 == 0 {
				_ = q.Run(t.Context(), n, step)
			} else {
				_ = q.Do(n, step)
			}
		})
	}
	wg.Wait()
	if len(ran) != 500 || !slices.IsSorted(ran) {
		t.Errorf("ran %v", ran)
	}
}

func TestEarliestFailureWins(t *testing.T) {
	var q Queue
	first, second := errors.New("first"), errors.New("second")
	_ = q.Do(2, func() error { return second })
	_ = q.Do(1, func() error { return first })
	if err := q.Do(0, func() error { return nil }); !errors.Is(err, first) {
		t.Errorf("Do = %v, want the first error", err)
	}
	if err := q.Await(t.Context(), 9); !errors.Is(err, first) {
		t.Errorf("Await = %v, want the first error", err)
	}
}

func TestAwaitEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if err := new(Queue).Await(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("Await = %v", err)
	}
}
