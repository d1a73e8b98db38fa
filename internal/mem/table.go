package mem

import (
	"os"
	"unsafe"
)

// Table returns n zero elements that will all be used, in random order. A large
// table gets huge pages, which spare each access a walk of the page tables. T
// must hold no pointers.
func Table[T any](n int) []T {
	table := make([]T, n)
	size := n * int(unsafe.Sizeof(table[0]))
	if size >= 4*HugePage {
		pages := Aligned(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), size), os.Getpagesize())
		adviseHuge(pages, true)
		populate(pages)
		adviseHuge(pages, false) // or the kernel would later fill up pages that were released
	}
	return table
}
