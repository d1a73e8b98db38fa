package radix

import "golang.org/x/sys/cpu"

// extract is [extractPortably], with the PEXT instruction where there is one.
func extract(words []uint64, mask uint64) {
	if cpu.X86.HasBMI2 {
		pext(words, mask)
	} else {
		extractPortably(words, mask)
	}
}

//go:noescape
func pext(words []uint64, mask uint64)
