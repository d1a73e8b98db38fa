//go:build !amd64

package radix

func extract(words []uint64, mask uint64) { extractPortably(words, mask) }
