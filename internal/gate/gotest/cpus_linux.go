package gotest

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// usableCPUs returns the processors that a benchmark can be pinned to, as many
// as this process may keep busy. There are none unless the kernel accounts for
// the time that a thread waits, which some sandboxes do not.
func usableCPUs() (cpus []int) {
	var allowed unix.CPUSet
	if _, err := os.Stat("/proc/thread-self/schedstat"); err != nil || unix.SchedGetaffinity(0, &allowed) != nil {
		return nil
	}
	for cpu := 0; len(cpus) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	// The first processor tends to take the interrupts.
	return cpus[max(len(cpus)-runtime.GOMAXPROCS(0), 0):]
}

// pin moves every thread of an idle process to one processor.
func pin(pid, cpu int) error {
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	var set unix.CPUSet
	set.Set(cpu)
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if failure := unix.SchedSetaffinity(id, &set); !errors.Is(failure, unix.ESRCH) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
