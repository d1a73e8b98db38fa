package storagetest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onesort/onesort/job/storage"
	"github.com/onesort/onesort/job/storage/storagetest"
)

func TestLocalFileSystemsKeepTheContract(t *testing.T) {
	for _, fsys := range []storage.FS{storage.OS{}, &storagetest.Disk{}} {
		if err := storagetest.TestFS(fsys, filepath.ToSlash(t.TempDir())); err != nil {
			t.Errorf("%T: %v", fsys, err)
		}
	}
}

type recursiveFS struct{ storage.OS }

func (recursiveFS) Remove(name string) error { return os.RemoveAll(name) }

func TestBrokenPromisesAreNamed(t *testing.T) {
	err := storagetest.TestFS(recursiveFS{}, filepath.ToSlash(t.TempDir()))
	for _, want := range []string{"missing files: Remove", "not empty"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
