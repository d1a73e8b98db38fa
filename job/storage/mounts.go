// Package storage finds, opens and safely replaces a job's files.
package storage

import (
	"context"
	"net/url"
)

// Mounts finds the file system for a path or URL. Its zero value knows the
// local one.
type Mounts struct {
	Local FS // nil for the operating system's

	// Schemes connect to the file system of a URL, by lower-case scheme. A
	// function is called for every URL, and should share its connections.
	// The FS must still be able to rename and remove files after ctx has
	// ended, as that is when a canceled job cleans up.
	Schemes map[string]func(ctx context.Context, u *url.URL) (FS, error)
}
