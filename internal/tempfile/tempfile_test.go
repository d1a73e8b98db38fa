package tempfile

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestFileHoldsDataAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	f, err := Create(dir)
	if err != nil {
		t.Fatal(err)
	}
	const offset = 5 << 30
	if _, err := f.WriteAt([]byte("run"), offset); err != nil {
		t.Fatal(err)
	}
	got := make([]byte, 4)
	if n, err := f.ReadAt(got, offset); string(got[:n]) != "run" || err != io.EOF { //nolint:errorlint // it must be bare
		t.Errorf("read %q, %v", got[:n], err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 && runtime.GOOS != "windows" {
		t.Errorf("the open file is listed: %v", entries)
	}
	if err := f.Close(); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("left behind: %v", entries)
	}
	if _, err := f.WriteAt(got, 0); err == nil || !strings.Contains(err.Error(), "temporary file in "+dir+":") {
		t.Errorf("a failed write gives %v", err)
	}
}

func TestMissingFolderIsNamed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "missing")
	if _, err := Create(dir); err == nil || !strings.Contains(err.Error(), "temporary file in "+dir+":") {
		t.Errorf("got %v", err)
	}
}
