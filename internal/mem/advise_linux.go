package mem

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// All calls here are advice: where the kernel refuses them, nothing is lost.

func release(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

func adviseHuge(pages []byte, wanted bool) {
	if wanted {
		_ = unix.Madvise(pages, unix.MADV_HUGEPAGE)
	} else {
		_ = unix.Madvise(pages, unix.MADV_NOHUGEPAGE)
	}
}

// populate maps pages, and returns the CPU time that this took. On a busy machine
// the time on the clock would say nothing.
func populate(pages []byte) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before := threadTime()
	_ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE)
	return threadTime() - before
}

func threadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
