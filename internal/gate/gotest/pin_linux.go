package gotest

import (
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"
)

// startPinned starts cmd on one processor, the same for every command.
// A process inherits that from the thread that starts it.
func startPinned(cmd *exec.Cmd) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var allowed, last unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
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
		return err
	}
	defer unix.SchedSetaffinity(0, &allowed) //nolint:errcheck // it was allowed a moment ago
	return cmd.Start()
}
