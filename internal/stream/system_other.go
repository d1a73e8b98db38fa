//go:build !linux

package stream

// GrowPipe does nothing: only Linux can change the size of a pipe.
func GrowPipe(any) {}

func hugePages(size int) []byte { return make([]byte, size) }
