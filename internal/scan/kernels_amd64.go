//go:build !purego

package scan

import (
	"golang.org/x/sys/cpu"

	"github.com/onesort/onesort/engines"
)

//go:generate go run -C asmgen . -out ../kernels_amd64.s

var (
	useAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT
	useAVX512 = useAVX2 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2
)

func markBlocks(starts, fields, odd []uint32, text []byte, offset uint32, separator, quote byte) (nStarts, nFields, nOdd int) {
	switch {
	case useAVX512:
		return markAVX512(starts, fields, odd, text, offset, separator, quote)
	case useAVX2:
		return markAVX2(starts, fields, odd, text, offset, separator, quote)
	}
	return markWords(starts, fields, odd, text, offset, separator, quote)
}

func readInts(dst []int64, data []byte, fields []engines.Span) (n int) {
	if useAVX2 {
		n = readIntsAVX2(dst[:len(fields)], data, fields)
	}
	return n + readIntWords(dst[n:], data, fields[n:])
}

func alternate(starts, fields []uint32) bool {
	if !useAVX2 {
		return alternateWords(starts, fields)
	}
	n := (len(starts) - 1) &^ 7
	return alternateAVX2(starts[:n], fields) && alternateWords(starts[n:], fields[n:])
}

func zip(dst []engines.Span, starts, nexts []uint32, gap uint32) {
	n := 0
	if useAVX2 {
		n = len(dst) &^ 7
		zipAVX2(dst[:n], starts, nexts, gap)
	}
	zipWords(dst[n:], starts[n:], nexts[n:], gap)
}

// markAVX512 is [markWords], but may write 16 entries past each list's end.
//
//go:noescape
func markAVX512(starts, fields, odd []uint32, text []byte, offset uint32, separator, quote byte) (nStarts, nFields, nOdd int)

// markAVX2 is [markWords], but may write 4 entries past each list's end.
//
//go:noescape
func markAVX2(starts, fields, odd []uint32, text []byte, offset uint32, separator, quote byte) (nStarts, nFields, nOdd int)

// readIntsAVX2 is [readIntWords] for whole groups of four fields of up to 16 digits.
//
//go:noescape
func readIntsAVX2(dst []int64, data []byte, fields []engines.Span) int

// alternateAVX2 is [alternateWords] for len(starts) lines, a multiple of eight.
//
//go:noescape
func alternateAVX2(starts, fields []uint32) bool

// zipAVX2 is [zipWords] for a multiple of eight spans.
//
//go:noescape
func zipAVX2(dst []engines.Span, starts, nexts []uint32, gap uint32)
