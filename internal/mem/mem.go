// Package mem has the few memory tricks that the sort's hot paths share.
package mem

import (
	"os"
	"slices"
	"unsafe"
)

// Resize returns a slice of n elements with any content, in s's memory if
// that is large enough.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		Release(s)
		return slices.Grow([]T(nil), n+n/8)[:n]
	}
	return s[:n]
}

// As returns the memory of words as elements of another type, which must be
// eight bytes long and hold no pointers.
func As[T any, W int64 | uint64](words []W) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

// Release gives the memory of s[:cap(s)] back to the system now, which the
// garbage collector would do too late to hold a cap on the whole process. The
// content is lost, but s stays valid. T must hold no pointers.
func Release[T any](s []T) {
	var element T
	size := cap(s) * int(unsafe.Sizeof(element))
	all := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size)
	if pages := Aligned(all, os.Getpagesize()); len(pages) > 0 {
		release(pages)
	}
}

// Aligned returns the largest part of b that starts and ends on a multiple of size.
func Aligned(b []byte, size int) []byte {
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(b))) & uintptr(size-1))
	if skip >= len(b) {
		return nil
	}
	return b[skip:][:(len(b)-skip)&^(size-1)]
}
