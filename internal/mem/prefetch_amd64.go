package mem

// Prefetch starts to bring b into cache, and does not wait for it.
//
//go:noescape
func Prefetch(b []byte)
