package mem

import "golang.org/x/sys/unix"

// Both calls are advice: where the kernel refuses them, nothing is lost.

func release(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

func populate(pages []byte) { _ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE) }
