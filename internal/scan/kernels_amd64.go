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

func match(masks []uint64, text []byte, c byte) int {
	switch text = text[:len(masks)*blockBytes]; {
	case useAVX512:
		return matchAVX512(masks, text, c)
	case useAVX2:
		return matchAVX2(masks, text, c)
	}
	return matchWords(masks, text, c)
}

func list(dst []uint32, masks []uint64, offset uint32) {
	switch {
	case useAVX512:
		listAVX512(dst, masks, offset)
	case useAVX2:
		listAVX2(dst, masks, offset)
	default:
		listWords(dst, masks, offset)
	}
}

func readInts(dst []int64, data []byte, fields []engines.Span) (n int) {
	if useAVX2 {
		n = readIntsAVX2(dst[:len(fields)], data, fields)
	}
	return n + readIntWords(dst[n:], data, fields[n:])
}

func zip(dst []engines.Span, starts, ends []uint32, gap uint32) {
	n := 0
	if useAVX2 {
		n = len(dst) &^ 3
		zipAVX2(dst[:n], starts[:2*n], ends[:2*n], gap)
	}
	zipWords(dst[n:], starts[2*n:], ends[2*n:], gap)
}

//go:noescape
func matchAVX512(masks []uint64, text []byte, c byte) int

//go:noescape
func matchAVX2(masks []uint64, text []byte, c byte) int

// listAVX512 is [listWords], but may write [listSlack] entries past the list's end.
//
//go:noescape
func listAVX512(dst []uint32, masks []uint64, offset uint32)

// listAVX2 is [listWords], but may write 4 entries past the list's end.
//
//go:noescape
func listAVX2(dst []uint32, masks []uint64, offset uint32)

// readIntsAVX2 is [readIntWords] for whole groups of four fields.
//
//go:noescape
func readIntsAVX2(dst []int64, data []byte, fields []engines.Span) int

// zipAVX2 is [zipWords] for a multiple of four spans.
//
//go:noescape
func zipAVX2(dst []engines.Span, starts, ends []uint32, gap uint32)
