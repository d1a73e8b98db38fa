//go:build !windows

package tempfile

import "os"

// createUnlinked makes a file whose name lasts only while it is empty.
func createUnlinked(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, ".onesort-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
