package stream

import (
	"os"

	"golang.org/x/sys/unix"

	"github.com/onesort/onesort/internal/mem"
)

const pipeSize = 1 << 20 // the most that any user may ask for, by default

// GrowPipe lets both ends of a pipe work longer between waits. It does nothing
// to any other stream.
func GrowPipe(stream any) {
	f, ok := stream.(*os.File)
	if !ok {
		return
	}
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
	}
}

// hugePages returns whole huge pages where it can. A device reads them as a
// few long segments, not hundreds of short ones, which halves a write's time.
func hugePages(size int) []byte {
	memory := mem.Aligned(make([]byte, size+mem.HugePage), mem.HugePage)
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE)
	return memory
}
