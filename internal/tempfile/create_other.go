//go:build !linux && !windows

package tempfile

import "os"

func create(dir string) (*os.File, error) { return createUnlinked(dir) }
