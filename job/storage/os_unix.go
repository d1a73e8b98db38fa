//go:build unix

package storage

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// copyAccess gives f the owner, group and permissions of like, which is in
// dir, as far as the user and the file system may.
func copyAccess(f *os.File, dir string, like fs.FileInfo) {
	copyAccessList(f, join(dir, like.Name()))
	mode := like.Mode()
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		if f.Chown(int(stat.Uid), int(stat.Gid)) != nil && f.Chown(-1, int(stat.Gid)) != nil {
			// The group is another, and gets no more than everyone does.
			mode = mode&^0o070 | mode&0o007<<3
		}
	}
	_ = f.Chmod(mode &^ fs.ModeSetuid)
}

func (OS) CheckReplace(name string) error {
	if isMountRoot(name) || onOtherDevice(name) {
		return errors.New("is a mount point, which cannot be replaced; name a path inside a mounted folder")
	}
	err := unix.Access(name, unix.W_OK)
	if errors.Is(err, fs.ErrPermission) {
		return errReadOnly
	}
	return err
}

// onOtherDevice reports whether a folder lies on another device than its parent.
func onOtherDevice(name string) bool {
	var own, above unix.Stat_t
	return unix.Stat(name, &own) == nil && unix.Stat(name+"/..", &above) == nil && own.Dev != above.Dev
}

func (OS) SyncDir(name string) error {
	dir, err := os.Open(name)
	if errors.Is(err, fs.ErrPermission) { // a folder that may be written but not read
		return nil
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func (OS) FreeSpace(dir string) (int64, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return 0, err
	}
	if stat.Blocks == 0 { // some network and FUSE file systems do not say
		return 0, errors.ErrUnsupported
	}
	return int64(stat.Bavail) * int64(stat.Bsize), nil //nolint:unconvert // the types differ by system
}
