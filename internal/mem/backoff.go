package mem

import "time"

// HugePage is the size of a huge page.
const HugePage = 2 << 20

const (
	// smallPages is about what a huge page's memory costs in small ones: to map
	// them, to miss them in the TLB, and to free them.
	smallPages = time.Millisecond

	// Savings from long ago say little of the next page.
	mostSaved = 16 * smallPages

	// After a loss, trying again may take a fifth of the time of the small pages.
	retryShare = 5
)

// A Backoff decides whether to ask for huge pages. One usually costs a tenth of the
// same memory in small pages. But it costs several times as much if the kernel must
// first compact memory, or a virtual machine must get it back from its host. So they
// are asked for only while they have saved time on balance.
type Backoff struct{ saved time.Duration }

// Due reports whether this request should be for a huge page.
func (b *Backoff) Due() bool {
	if b.saved < 0 {
		b.saved += smallPages / retryShare
		return false
	}
	return true
}

// Took records the cost of a huge page.
func (b *Backoff) Took(cost time.Duration) { b.saved = min(b.saved+smallPages-cost, mostSaved) }
