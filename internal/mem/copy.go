package mem

// Overrun is how far Copy may write past the bytes it was asked to copy.
const Overrun = 16

// Copy puts src[start:end] at dst[at:] and returns where it ends there. Most
// fields are short, and one fixed-size move is several times faster than a call.
func Copy(dst []byte, at int, src []byte, start, end int) int {
	if end-start <= Overrun && start+Overrun <= len(src) {
		*(*[Overrun]byte)(dst[at : at+Overrun]) = [Overrun]byte(src[start : start+Overrun])
	} else {
		copy(dst[at:], src[start:end])
	}
	return at + end - start
}
