package mem

import (
	"unsafe"

	"github.com/onesort/onesort/engines"
)

// Overrun is how far [Unchecked.Append] may read and write past the bytes it is asked for.
const Overrun = 64

// Unchecked is a byte slice without bounds checks. It is for the few loops that
// run once per row, and that check the room for a whole row at once.
type Unchecked struct{ start unsafe.Pointer }

// Uncheck returns b's bytes.
func Uncheck(b []byte) Unchecked { return Unchecked{unsafe.Pointer(unsafe.SliceData(b))} }

// From returns the bytes from byte i on.
func (u Unchecked) From(i int) Unchecked { return Unchecked{unsafe.Add(u.start, i)} }

// Offset returns how far u is past start.
func (u Unchecked) Offset(start Unchecked) int { return int(uintptr(u.start) - uintptr(start.start)) }

// Byte returns the place of byte i.
func (u Unchecked) Byte(i int) *byte { return (*byte)(unsafe.Add(u.start, i)) }

// Word returns the eight bytes from byte i.
func (u Unchecked) Word(i int) []byte { return (*[8]byte)(unsafe.Add(u.start, i))[:] }

// Bytes returns n bytes from byte i.
func (u Unchecked) Bytes(i, n int) []byte { return unsafe.Slice(u.Byte(i), n) }

// Put writes the first n bytes of a block, and returns the place after them. It
// scribbles on the rest of sixteen.
func (u Unchecked) Put(block *[16]byte, n int) Unchecked {
	*(*[16]byte)(u.start) = *block
	return Unchecked{unsafe.Add(u.start, n)}
}

// PutByte writes c, and returns the place after it.
func (u Unchecked) PutByte(c byte) Unchecked {
	*(*byte)(u.start) = c
	return Unchecked{unsafe.Add(u.start, 1)}
}

// Append writes a field of data, and returns the place after it. Both places must
// have Overrun bytes more than the field.
//
// Fields are short and their lengths unpredictable, so a few fixed-size moves,
// inlined, are several times faster than the built-in copy.
func (u Unchecked) Append(data Unchecked, field engines.Span) Unchecked {
	src, n := unsafe.Add(data.start, field.Start), field.End-field.Start
	*(*[16]byte)(u.start) = *(*[16]byte)(src)
	if n > 16 {
		for i := uint32(16); i < n; i += Overrun {
			*(*wide)(unsafe.Add(u.start, i)) = *(*wide)(unsafe.Add(src, i))
		}
	}
	return Unchecked{unsafe.Add(u.start, n)}
}

// wide is a struct because the compiler copies an array with a call, in case it overlaps.
type wide struct{ bytes [Overrun]byte }

// FirstBytes returns the mask for the first n bytes of a big-endian word, or for
// all eight. With a table of masks, the compiler would turn the min that usually
// gives n into a branch.
func FirstBytes(n uint) uint64 { return ^(^uint64(0) >> (8 * n)) }
