// Package turn puts the last step of parallel work back in order.
package turn

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// A Queue runs steps that are numbered from 0 without gaps, one at a time and
// in order, whatever order they arrive in. After a step fails no other runs,
// and every call returns that step's error. The zero value is ready to use.
type Queue struct {
	mu      sync.Mutex
	next    int
	running bool // step next has started
	parked  map[int]func() error
	err     error
	moved   chan struct{} // closed when next or err changes; nil if nobody waits
}

// Do hands in step n and never waits for its turn: a step that comes early is
// parked, and run by the call that finishes the step before it.
func (q *Queue) Do(n int, step func() error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if (n < q.next || q.parked[n] != nil || n == q.next && q.running) && q.err == nil {
		return fmt.Errorf("number %d came twice", n)
	}
	if n != q.next {
		if q.parked == nil {
			q.parked = map[int]func() error{}
		}
		q.parked[n] = step
		return q.err
	}
	for step != nil && q.err == nil {
		q.running = true
		q.err = q.runUnlocked(step)
		q.running = false
		q.next++
		step = q.parked[q.next]
		delete(q.parked, q.next)
		if q.moved != nil {
			close(q.moved)
			q.moved = nil
		}
	}
	return q.err
}

func (q *Queue) runUnlocked(step func() error) error {
	q.mu.Unlock()
	defer q.mu.Lock()
	return step()
}

// Await returns once all steps before n have run. From then until it hands in
// step n, the caller has the turn.
func (q *Queue) Await(ctx context.Context, n int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.err == nil && q.next < n {
		if q.moved == nil {
			q.moved = make(chan struct{})
		}
		moved := q.moved
		err := q.runUnlocked(func() error {
			select {
			case <-moved:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
		if err != nil && q.err == nil {
			return err
		}
	}
	return q.err
}

// Check returns the error of a step that failed, or one that names a step that
// later ones are still waiting for.
func (q *Queue) Check() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err == nil && len(q.parked) > 0 && !q.running {
		return fmt.Errorf("number %d %w", q.next, ErrGap)
	}
	return q.err
}

// ErrGap is wrapped by the error of [Queue.Check] for a step that never came.
var ErrGap = errors.New("has not come, though later ones have")

// Run waits for the turn of step n and runs it on the calling goroutine.
func (q *Queue) Run(ctx context.Context, n int, step func() error) error {
	if err := q.Await(ctx, n); err != nil {
		return err
	}
	return q.Do(n, step)
}
