package stream

import (
	"context"
	"io"
	"time"
)

// Nothing can interrupt a call that is blocked on a pipe which another owns.
// So such calls run on a goroutine that can be left behind: it ends when its
// call does, and touches nothing else.

// blockedAfter is how long a call may take before it counts as blocked.
const blockedAfter = 100 * time.Millisecond

// AwaitBriefly waits for done, unless the call behind it is blocked.
func AwaitBriefly(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(blockedAfter):
	}
}

// Open opens what may be a FIFO, which blocks until its other end is
// opened too.
func Open[F io.Closer](ctx context.Context, open func() (F, error)) (F, error) {
	type result struct {
		file F
		err  error
	}
	opened := make(chan result)
	go func() {
		file, err := open()
		select {
		case opened <- result{file, err}:
		case <-ctx.Done():
			if err == nil {
				file.Close()
			}
		}
	}()
	select {
	case r := <-opened:
		return r.file, r.err
	case <-ctx.Done():
		var none F
		return none, context.Cause(ctx)
	}
}
