package storage

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/onesort/onesort/internal/mem"
)

// A tmpfsFile is a file on a memory file system, and a [stream.MemoryFile].
//
// The kernel spends most of a write there on making pages, one for every 4 KiB.
// So a large file asks for a huge page each time that it reaches into a new one,
// which makes writing four times as fast.
type tmpfsFile struct {
	localFile
	size    int64
	huge    bool
	backoff mem.Backoff
}

// smallFile is the size up to which a huge page would be mostly waste.
const smallFile = 2 * mem.HugePage

func (f *tmpfsFile) UseHugePages() { f.huge = true }

func (f *tmpfsFile) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		// Stop after the first byte of a huge page: the kernel makes none for a hole.
		step := mem.HugePage - int((f.size+mem.HugePage-1)%mem.HugePage)
		var n int
		n, err = f.File.Write(p[written:min(written+step, len(p))])
		written, f.size = written+n, f.size+int64(n)
		if n == step && f.huge && f.size > smallFile && f.backoff.Due() {
			began := time.Now()
			f.huge = f.collapse(f.size-1) == nil // or the kernel is old, or has no huge page
			f.backoff.Took(time.Since(began))
		}
	}
	return written, err
}

// collapse puts the file's bytes from offset on in a huge page. It changes
// neither the content nor the size.
func (f *tmpfsFile) collapse(offset int64) error {
	// The advice applies to a mapping, which must be aligned within a larger one.
	area, err := unix.Mmap(-1, 0, 2*mem.HugePage, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Munmap(area) }()
	page := mem.Aligned(area, mem.HugePage)[:mem.HugePage]
	if _, err := unix.MmapPtr(int(f.Fd()), offset, unsafe.Pointer(&page[0]), mem.HugePage, unix.PROT_READ, unix.MAP_SHARED|unix.MAP_FIXED); err != nil {
		return err
	}
	return unix.Madvise(page, unix.MADV_COLLAPSE)
}

// Sync has nothing to make durable. It frees what the last page has beyond the end.
func (f *tmpfsFile) Sync() error { return f.Truncate(f.size) }
