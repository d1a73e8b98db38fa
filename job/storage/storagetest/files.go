package storagetest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Files are the contents of a folder, by path with forward slashes. A path that
// ends in a slash is an empty folder.
type Files map[string]string

// Enter makes a temporary folder that holds the files, and changes to it for
// the rest of the test.
func (files Files) Enter(t testing.TB) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		err := os.MkdirAll(filepath.Dir(name), 0o777)
		if err == nil && !strings.HasSuffix(name, "/") {
			err = os.WriteFile(name, []byte(content), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// Snapshot returns everything in the current folder, hidden or not. A symbolic
// link reads as "-> target".
func Snapshot(t testing.TB) Files {
	t.Helper()
	files := Files{}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			entries, err := os.ReadDir(name)
			if len(entries) == 0 {
				files[name+"/"] = ""
			}
			return err
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := os.Readlink(name)
			files[name] = "-> " + filepath.ToSlash(target)
			return err
		}
		content, err := os.ReadFile(name)
		files[name] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
