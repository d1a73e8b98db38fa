package storage

import (
	"errors"

	"golang.org/x/sys/unix"
)

const (
	directAlign = 4 << 10
	minDirect   = 128 << 10
)

// A diskFile sends large, aligned writes straight to the device. An output has
// to get there before the job ends anyway, and going through the page cache
// costs a copy and fresh memory for every page.
type diskFile struct {
	localFile
	offset  int64
	direct  bool // O_DIRECT is set
	refused bool // the file system does not take direct writes
}

func newDiskFile(f localFile) *diskFile {
	var stat unix.Statx_t
	err := unix.Statx(int(f.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_DIOALIGN, &stat)
	return &diskFile{localFile: f, refused: err != nil || stat.Dio_offset_align == 0}
}

func (f *diskFile) Write(p []byte) (int, error) {
	aligned := len(p)%directAlign == 0 && f.offset%directAlign == 0
	f.setDirect(aligned && len(p) >= minDirect && !f.refused)
	n, err := f.File.Write(p)
	if f.direct && errors.Is(err, unix.EINVAL) {
		f.refused = true
		f.setDirect(false)
		var more int
		more, err = f.File.Write(p[n:])
		n += more
	}
	if !f.direct && n >= minDirect {
		// Start the write-back now, to leave little for Sync to wait for.
		_ = unix.SyncFileRange(int(f.Fd()), f.offset, int64(n), unix.SYNC_FILE_RANGE_WRITE)
	}
	f.offset += int64(n)
	return n, err
}

func (f *diskFile) setDirect(direct bool) {
	if direct == f.direct {
		return
	}
	flags := 0
	if direct {
		flags = unix.O_DIRECT
	}
	if _, err := unix.FcntlInt(f.Fd(), unix.F_SETFL, flags); err == nil {
		f.direct = direct
	}
}
