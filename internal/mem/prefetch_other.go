//go:build !amd64

package mem

// Prefetch starts to bring b into cache, on processors for which it is written.
func Prefetch([]byte) {}
