package storage

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// copyAccess has nothing to do: a new file inherits its folder's access list.
func copyAccess(*os.File, string, fs.FileInfo) {}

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
