package storage

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	directAlign = 4 << 10
	minDirect   = 128 << 10
)

// copyAccessList matters even to a user who is not on the list: where there is
// one, the mode's group bits are only its upper bound.
func copyAccessList(f *os.File, from string) {
	const attribute = "system.posix_acl_access"
	list := make([]byte, 64<<10) // no attribute is larger
	if n, err := unix.Getxattr(from, attribute, list); err == nil {
		_ = unix.Fsetxattr(int(f.Fd()), attribute, list[:n], 0)
	} else {
		_ = unix.Fremovexattr(int(f.Fd()), attribute) // one inherited from the folder
	}
}

// isMountRoot knows a file or folder that is bound from the same device too.
func isMountRoot(name string) bool {
	var stat unix.Statx_t
	return unix.Statx(unix.AT_FDCWD, name, 0, 0, &stat) == nil && stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}

func (OS) Exchange(a, b string) error {
	err := unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}

func (OS) CreateUnnamed(dir string, like fs.FileInfo) (UnnamedFile, error) {
	f, err := createLike(dir, unix.O_TMPFILE, dir, like)
	if errors.Is(err, unix.EISDIR) { // from a kernel without O_TMPFILE
		return nil, errors.ErrUnsupported
	}
	if err != nil {
		return nil, err
	}
	file := newDiskFile(f)
	if unix.Access(file.procPath(), unix.F_OK) != nil {
		f.Close()
		return nil, errors.ErrUnsupported
	}
	return file, nil
}

// A diskFile sends large, aligned writes straight to the device. An output has
// to get there before the job ends anyway, and going through the page cache
// costs a copy and fresh memory for every page.
type diskFile struct {
	*os.File
	offset  int64
	direct  bool // O_DIRECT is set
	refused bool // the file system does not take direct writes
}

func newDiskFile(f *os.File) *diskFile {
	var stat unix.Statx_t
	err := unix.Statx(int(f.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_DIOALIGN, &stat)
	return &diskFile{File: f, refused: err != nil || stat.Dio_offset_align == 0}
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

func (f *diskFile) Link(name string) error {
	return unix.Linkat(unix.AT_FDCWD, f.procPath(), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}

func (f *diskFile) procPath() string { return "/proc/self/fd/" + strconv.Itoa(int(f.Fd())) }
