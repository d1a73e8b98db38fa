//go:build unix

package guard

import (
	"os"
	"runtime/debug"
	"slices"
	"testing"
	"unsafe"
)

// faults reports whether a store to byte i of b faults.
func faults(b []byte, i int) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	store(b, i)
	return false
}

// store is a call, because the compiler drops a deferred recover from a function
// in which it sees nothing that can panic.
//
//go:noinline
func store(b []byte, i int) { *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), i)) = 1 }

func TestOneByteTooFarFaults(t *testing.T) {
	for _, size := range []int{1, 100, os.Getpagesize(), os.Getpagesize() + 1} {
		want := slices.Repeat([]byte{7}, size)
		after, before := After(t, want), Before(t, want)
		if !slices.Equal(after, want) || !slices.Equal(before, want) || cap(after) != size {
			t.Errorf("%d bytes: the copies differ, or have spare capacity", size)
		}
		if faults(after, size-1) || !faults(after, size) || faults(before, 0) || !faults(before, -1) {
			t.Errorf("%d bytes: a guard page is not next to the copy", size)
		}
	}
}
