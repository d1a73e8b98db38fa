package storage

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// copyAccess has nothing to do: a new file inherits its folder's access list.
func copyAccess(*os.File, string, fs.FileInfo) {}

func isDescriptor(string) bool { return false }

func (OS) OpenDevice(name string) (io.WriteCloser, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
}

func (o OS) CheckReplace(name string) error { return plainFS{o}.CheckReplace(name) }

func (OS) SyncDir(string) error { return nil }

func (OS) FreeSpace(dir string) (int64, error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return int64(free), err
}
