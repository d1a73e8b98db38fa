package buckets

import "golang.org/x/sys/cpu"

var useAVX512 = cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512BW

// lanes returns how many of n words the vector kernels take.
func lanes(n int) int {
	if !useAVX512 {
		return 0
	}
	return n &^ 7
}

func lookUp(found []uint16, words []uint64, flip uint64, cells []uint16, s *scale) (marks uint16) {
	n := lanes(len(words))
	if n > 0 {
		marks = lookUpAVX512(found[:n], words[:n], flip, cells[:len(cells)+1], s)
	}
	return marks | lookUpPortably(found[n:], words[n:], flip, cells, s)
}

func search(found []uint16, words []uint64, flip uint64, highest []uint64, step uint64) {
	n := lanes(len(words))
	if n > 0 {
		searchAVX512(found[:n], words[:n], flip, highest, step)
	}
	searchPortably(found[n:], words[n:], flip, highest, step)
}

// lookUpAVX512 loads two cells at a time, so it needs one after the last.
//
//go:noescape
func lookUpAVX512(found []uint16, words []uint64, flip uint64, cells []uint16, s *scale) uint16

//go:noescape
func searchAVX512(found []uint16, words []uint64, flip uint64, highest []uint64, step uint64)
