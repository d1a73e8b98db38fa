//go:build !linux

package storage

import (
	"errors"
	"io/fs"
	"os"
)

func newLocalFile(f *os.File) NewFile { return f }

func isMountRoot(string) bool { return false }

func copyAccessList(*os.File, string) {}

func (OS) Exchange(_, _ string) error { return errors.ErrUnsupported }

func (OS) CreateUnnamed(string, fs.FileInfo) (UnnamedFile, error) {
	return nil, errors.ErrUnsupported
}
