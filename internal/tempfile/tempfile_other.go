//go:build !linux

package tempfile

import "os"

// Other systems keep their temporary folder on disk, and get a file's space
// back when it is closed.

func inMemory(string) bool             { return false }
func writable(string) bool             { return true }
func punchHole(*os.File, int64, int64) {}
