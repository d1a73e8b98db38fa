package mem

import "unsafe"

// Overrun is how far [Copy] may read and write past the bytes it is asked for.
const Overrun = 64

// Unchecked is a byte slice without bounds checks. It is for the few loops that
// run once per row, and that check the room for a whole row at once.
type Unchecked struct{ start unsafe.Pointer }

// Uncheck returns b's bytes.
func Uncheck(b []byte) Unchecked { return Unchecked{unsafe.Pointer(unsafe.SliceData(b))} }

// From returns the bytes from byte i on.
func (u Unchecked) From(i int) Unchecked { return Unchecked{unsafe.Add(u.start, i)} }

// Byte returns the place of byte i.
func (u Unchecked) Byte(i int) *byte { return (*byte)(unsafe.Add(u.start, i)) }

// Word returns the eight bytes from byte i.
func (u Unchecked) Word(i int) []byte { return (*[8]byte)(unsafe.Add(u.start, i))[:] }

// Bytes returns n bytes from byte i.
func (u Unchecked) Bytes(i, n int) []byte { return unsafe.Slice(u.Byte(i), n) }

// Block returns the place of the sixteen bytes from byte i.
func (u Unchecked) Block(i int) *[16]byte { return (*[16]byte)(unsafe.Add(u.start, i)) }

// Copy moves n bytes. Both places must have Overrun bytes more than that.
//
// Fields are short and their lengths unpredictable, so a few fixed-size moves,
// inlined, are several times faster than the built-in copy.
func Copy(dst, src *[16]byte, n int) {
	*dst = *src
	for i := 16; i < n; i += 64 {
		d, s := (*[4][16]byte)(unsafe.Add(unsafe.Pointer(dst), i)), (*[4][16]byte)(unsafe.Add(unsafe.Pointer(src), i))
		d[0] = s[0]
		d[1] = s[1]
		d[2] = s[2]
		d[3] = s[3]
	}
}

// FirstBytes returns the mask for the first n bytes of a big-endian word, or for
// all eight. With a table of masks, the compiler would turn the min that usually
// gives n into a branch.
func FirstBytes(n uint) uint64 { return ^(^uint64(0) >> (8 * n)) }
