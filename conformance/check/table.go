package check

import (
	"errors"
	"math/bits"
)

// An id stands for a key, or for one key and value. Its first word is evenly
// spread. It is wide so that no two of a billion keys are taken for one.
type id struct{ spread, rest uint64 }

// An entry gains what the output has for an id, and loses what the inputs have.
type entry struct {
	id       id
	firstRow int64 // in the output
	out, in  int64 // rows; out is 0 in a free entry

	// Both end as 0 if the rows agree. For counts and sums they are the two
	// words of one number.
	sum     uint64 // of the rows' fingerprints
	ordered uint64 // of those, each mixed with its rank
}

const entryBytes = 56

// A table holds entries by open addressing, so that its memory is known in advance.
type table []entry

// planTable returns a table within memory, and the number of passes in which
// it takes so many ids, a share of them in each.
func planTable(ids, memory int64) (table, uint64) {
	const leastIDs = 1024 // so that chance cannot make a share half as large again
	perPass := max(memory/entryBytes*2/3, leastIDs)
	passes := max(1, (ids+perPass-1)/perPass)
	// Where memory allows, a sparse table answers sooner that an id is absent.
	const roomy = 1 << 20
	share := max(ids/passes, leastIDs)
	return make(table, max(share*3/2+1, min(8*share, roomy, memory/entryBytes))), uint64(passes)
}

// pass says which of so many passes takes the id.
func (i id) pass(passes uint64) uint64 {
	pass, _ := bits.Mul64(bits.RotateLeft64(i.spread, 32), passes)
	return pass
}

var errChanged = errors.New("the output changed while it was being checked")

// find returns the id's entry, or the free one that it may take.
func (t table) find(id id) (*entry, error) {
	at, _ := bits.Mul64(id.spread, uint64(len(t)))
	for range t {
		if e := &t[at]; e.out == 0 || e.id == id {
			return e, nil
		}
		if at++; at == uint64(len(t)) {
			at = 0
		}
	}
	return nil, errChanged
}

// addNumber adds n to the 128-bit number that e holds.
func (e *entry) addNumber(n int64) {
	var carry uint64
	e.sum, carry = bits.Add64(e.sum, uint64(n), 0)
	e.ordered += uint64(n>>63) + carry
}

func (e *entry) subtractNumber(n int64) {
	var borrow uint64
	e.sum, borrow = bits.Sub64(e.sum, uint64(n), 0)
	e.ordered -= uint64(n>>63) + borrow
}
