//go:build !amd64 || purego

package scan

import "github.com/onesort/onesort/engines"

func markBlocks(starts, fields, odd []uint32, text []byte, offset uint32, separator, quote byte) (nStarts, nFields, nOdd int) {
	return markWords(starts, fields, odd, text, offset, separator, quote)
}

func readInts(dst []int64, data []byte, fields []engines.Span) int {
	return readIntWords(dst, data, fields)
}

func alternate(starts, fields []uint32) bool { return alternateWords(starts, fields) }

func zip(dst []engines.Span, starts, nexts []uint32, gap uint32) { zipWords(dst, starts, nexts, gap) }
