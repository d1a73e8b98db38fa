package mem

import (
	"bytes"
	"unsafe"
)

// Equal is [slices.Equal] at the speed of comparing bytes.
func Equal(a, b []int64) bool { return bytes.Equal(bytesOf(a), bytesOf(b)) }

func bytesOf(words []int64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}
