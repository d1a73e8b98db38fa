package mem

import (
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// All calls here are advice: where the kernel refuses them, nothing is lost.

func release(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

func populate(pages []byte) { _ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE) }

// populateHuge maps pages as huge pages, and returns the CPU time that this took.
// On a busy machine the time on the clock would say nothing.
func populateHuge(pages []byte) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before := threadTime()

	// The Go heap does not align to huge pages, so the last one reaches into the
	// memory that the next slab will most likely get. The advice is taken back, or
	// the kernel would later fill up pages that were released.
	start := uintptr(unsafe.Pointer(&pages[0]))
	size := (start+uintptr(len(pages))+HugePage-1)&^(HugePage-1) - start
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, unix.MADV_HUGEPAGE)
	populate(pages)
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, unix.MADV_NOHUGEPAGE)
	return threadTime() - before
}

func threadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
