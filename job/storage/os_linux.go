package storage

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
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
	if unix.Access(localFile{f}.procPath(), unix.F_OK) != nil {
		f.Close()
		return nil, errors.ErrUnsupported
	}
	return newLocalFile(f), nil
}

// A localFile is a new file, which may have no name yet.
type localFile struct{ *os.File }

// newLocalFile chooses how to write to f, by its file system.
func newLocalFile(f *os.File) UnnamedFile {
	var system unix.Statfs_t
	if unix.Fstatfs(int(f.Fd()), &system) == nil && system.Type == unix.TMPFS_MAGIC {
		return &tmpfsFile{localFile: localFile{f}}
	}
	return newDiskFile(localFile{f})
}

func (f localFile) Link(name string) error {
	return unix.Linkat(unix.AT_FDCWD, f.procPath(), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}

func (f localFile) procPath() string { return "/proc/self/fd/" + strconv.Itoa(int(f.Fd())) }
