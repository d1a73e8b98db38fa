package gotest

import (
	"context"
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/onesort/onesort/internal/process"
)

// startPinned starts cmd on one processor, the same for every command.
// A process inherits that from the thread that starts it.
func startPinned(ctx context.Context, cmd *exec.Cmd) (func() error, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var allowed, last unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	// The first processor tends to take the interrupts.
	for cpu, seen := 0, 0; seen < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			last.Zero()
			last.Set(cpu)
			seen++
		}
	}
	if err := unix.SchedSetaffinity(0, &last); err != nil {
		return nil, err
	}
	defer unix.SchedSetaffinity(0, &allowed) //nolint:errcheck // it was allowed a moment ago
	return process.Start(ctx, cmd)
}
