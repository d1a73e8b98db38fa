//go:build !linux

package storage

import (
	"errors"
	"io/fs"
	"os"
)

func newDiskFile(f *os.File) NewFile { return f }

func isMountRoot(string) bool { return false }

func growPipe(any) {}

func copyAccessList(*os.File, string) {}

func deviceMemory(size int) []byte { return make([]byte, size) }

func (OS) Exchange(_, _ string) error { return errors.ErrUnsupported }

func (OS) CreateUnnamed(string, fs.FileInfo) (UnnamedFile, error) {
	return nil, errors.ErrUnsupported
}
