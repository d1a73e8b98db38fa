package cli

import (
	"context"
	"errors"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// signalled is added to a signal's number to make an exit status, as shells do.
const signalled = 128

// runUntilSignal ends run's context on INT, TERM or HUP, so that it can clean
// up, and then dies of that signal. A second one kills at once.
func runUntilSignal(run func(context.Context) int) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a write then fails, and cleanup runs
	arrived, caught := make(chan os.Signal, 1), make(chan syscall.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(arrived, s)
		}
	}
	go func() {
		caught <- (<-arrived).(syscall.Signal)
		signal.Stop(arrived)
		cancel()
	}()

	status := run(ctx)
	if ctx.Err() == nil || status == 0 {
		return status
	}
	s := <-caught
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second) // another thread may be the one to get it
	}
	return signalled + int(s)
}

// isClosedPipe says whether err means that the output's reader wants no more.
func isClosedPipe(err error) bool {
	_, onNetwork := errors.AsType[*net.OpError](err)
	return errors.Is(err, syscall.EPIPE) && !onNetwork
}
