package testing

import (
	"fmt"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// gateReadClocks allocates nothing, since b.Elapsed calls it with the timer on.
func gateReadClocks() (c gateClocks) {
	const processClock, threadClock, rusageThread = 2, 3, 1
	var thread, children syscall.Rusage
	syscall.Getrusage(rusageThread, &thread)
	syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)
	c.thread, c.threadSleeps = syscall.Gettid(), int64(thread.Nvcsw)
	c.children = time.Duration(children.Utime.Nano() + children.Stime.Nano())
	c.threadWait = gateThreadWait()
	c.threadCPU, c.process, c.wall = gateClock(threadClock), gateClock(processClock), time.Now()
	return c
}

func gateClock(id uintptr) time.Duration {
	var t syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, id, uintptr(unsafe.Pointer(&t)), 0)
	return time.Duration(t.Nano())
}

var gateSchedstat = []byte("/proc/thread-self/schedstat\x00")

// gateThreadWait returns the second number of schedstat. Raw system calls keep
// the goroutine on its thread.
func gateThreadWait() (wait time.Duration) {
	var text [64]byte
	fd, _, err := syscall.RawSyscall(syscall.SYS_OPENAT, 0, uintptr(unsafe.Pointer(&gateSchedstat[0])), syscall.O_CLOEXEC)
	if err != 0 {
		return 0
	}
	syscall.RawSyscall(syscall.SYS_READ, fd, uintptr(unsafe.Pointer(&text)), uintptr(len(text)))
	syscall.RawSyscall(syscall.SYS_CLOSE, fd, 0, 0)
	spaces := 0
	for _, c := range text {
		if c == ' ' {
			spaces++
		} else if spaces == 1 {
			wait = 10*wait + time.Duration(c-'0')
		}
	}
	return wait
}

// gateQueued returns how long all threads together have waited for a processor.
func gateQueued() (total time.Duration) {
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		var running, waiting time.Duration
		text, _ := os.ReadFile("/proc/self/task/" + thread.Name() + "/schedstat")
		fmt.Sscan(string(text), &running, &waiting)
		total += waiting
	}
	return total
}
