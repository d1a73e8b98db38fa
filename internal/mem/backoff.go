package mem

import "time"

// HugePage is the size of a huge page.
const HugePage = 2 << 20

// A huge page is usually mapped in a tenth of this time, and the same memory in
// small pages in half of it.
const slowHugePage = time.Millisecond

// A Backoff decides whether to ask for huge pages. One is slow if the kernel must
// first compact memory, or a virtual machine must get it back from its host. Then
// the next requests take small pages, twice as many each time that it happens again.
type Backoff struct{ pause, left int }

// Due reports whether this request should be for a huge page.
func (b *Backoff) Due() bool {
	b.left--
	return b.left < 0
}

// Took records the cost of a huge page.
func (b *Backoff) Took(cost time.Duration) {
	if cost > slowHugePage {
		b.pause = 2*b.pause + 1
		b.left = b.pause
	} else {
		b.pause /= 2
	}
}
