// Package storage finds, opens and safely replaces a job's files.
package storage

// Mounts finds the file system for a path or URL.
type Mounts struct{}
