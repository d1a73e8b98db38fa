package mem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// All calls here are advice: where the kernel refuses them, nothing is lost.

func release(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

func populate(pages []byte, huge bool) {
	if huge {
		// The Go heap does not align to huge pages, so the last one reaches into
		// the memory that the next slab will most likely get. The advice is taken
		// back, or the kernel would later fill up pages that were released.
		start := uintptr(unsafe.Pointer(&pages[0]))
		size := (start+uintptr(len(pages))+hugePage-1)&^(hugePage-1) - start
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, unix.MADV_HUGEPAGE)
		defer func() { _, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, unix.MADV_NOHUGEPAGE) }()
	}
	_ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE)
}
