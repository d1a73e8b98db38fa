// Package guard gives tests memory that lies against a guard page: a page that
// can be neither read nor written. Unchecked code that goes one byte too far
// then crashes the test, where on the heap it would pass by luck.
//
// On systems without mmap the memory is ordinary, and the tests still check
// their results.
package guard

import (
	"os"
	"testing"
	"unsafe"
)

// After returns a copy of s that has a guard page right after its last element.
// The copy has no spare capacity, and lasts until the test ends. T must hold no
// pointers.
func After[T any](t testing.TB, s []T) []T {
	t.Helper()
	pages, size := pagesFor(t, s)
	return place(pages[len(pages)-size:], s)
}

// Before is like [After], but the guard page is right before the first element.
func Before[T any](t testing.TB, s []T) []T {
	t.Helper()
	pages, _ := pagesFor(t, s)
	return place(pages, s)
}

// pagesFor returns enough guarded pages for s, and the size of s in bytes.
func pagesFor[T any](t testing.TB, s []T) (pages []byte, size int) {
	t.Helper()
	var element T
	size, page := len(s)*int(unsafe.Sizeof(element)), os.Getpagesize()
	return guardedPages(t, (size/page+1)*page), size
}

func place[T any](memory []byte, s []T) []T {
	placed := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(s))
	copy(placed, s)
	return placed
}
