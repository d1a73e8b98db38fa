//go:build !amd64 || purego

package scan

import "github.com/onesort/onesort/engines"

func match(masks []uint64, text []byte, c byte) int {
	return matchWords(masks, text[:len(masks)*blockBytes], c)
}

func list(dst []uint32, masks []uint64, offset uint32) { listWords(dst, masks, offset) }

func readInts(dst []int64, data []byte, fields []engines.Span) int {
	return readIntWords(dst, data, fields)
}

func zip(dst []engines.Span, starts, ends []uint32, gap uint32) { zipWords(dst, starts, ends, gap) }
