package output

import "golang.org/x/sys/cpu"

// digitsInVectors is [band.digitsOf] for as many whole groups of four as it can.
func (b *band) digitsInVectors(keys []int64) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return digitsAVX2(b, keys[:len(keys)&^3])
}

//go:noescape
func digitsAVX2(b *band, keys []int64) int
