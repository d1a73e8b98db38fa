package buckets

import (
	"math/bits"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/radix"
)

const (
	// signBit makes int keys rise as unsigned words.
	signBit = 1 << 63

	// oversampling is the keys in a sample for each bucket. With 16, a bucket is
	// rarely twice the size of the average.
	oversampling = 16
)

// The splitters divide all keys of one type into buckets, in rising order.
type splitters struct {
	buckets []bucket
	ints    table
	texts   *node // nil for int keys
}

// A bucket is what all the keys between two splitters have in common.
type bucket struct {
	equal bool // they are all one key

	lowest  int64 // no int key is lower,
	keySize int   // and its distance from there fits in so many bytes

	prefix []byte // every text key starts with this
}

// newSplitters makes about n buckets that share the keys of a batch evenly. The
// batch must not be empty.
//
// Its keys go to two buckets or more, or else to an equality bucket. So a bucket
// cannot be distributed again for ever, however poor the samples are.
func newSplitters(b *engines.Batch, n int) *splitters {
	sample := engines.Batch{KeyType: b.KeyType, Data: b.Data}
	size := min(b.Len(), n*oversampling)
	for i := range size {
		if at := i * b.Len() / size; b.KeyType == engines.Text {
			sample.Texts = append(sample.Texts, b.Texts[at])
		} else {
			sample.Ints = append(sample.Ints, b.Ints[at])
		}
	}
	sample.Values = make([]engines.Span, size)
	sorted := (&radix.Sorter{Order: engines.Order{KeyType: b.KeyType}}).Sort(&sample)

	// With one key to a bucket every key would count as frequent, and get two.
	s, perBucket := new(splitters), max(size/n, min(size/minBuckets, 2), 1)
	if b.KeyType == engines.Text {
		s.texts = (&trieBuilder{splitters: s, sample: sorted, perBucket: perBucket, budget: 2 * n}).node(sorted.Texts, 0)
		return s
	}
	words := make([]uint64, size)
	for i, key := range sorted.Ints {
		words[i] = uint64(key) ^ signBit
	}
	// Keys that drift out of the sample's span should not all need eight bytes.
	const margin = 1 << 31
	s.ints = newTable(words, perBucket, words[0]-margin, words[size-1]+margin)
	for i := range s.ints.ranges {
		lowest, highest := s.ints.bounds(i)
		s.buckets = append(s.buckets, bucket{
			equal:   lowest == highest,
			lowest:  int64(lowest ^ signBit),
			keySize: (bits.Len64(highest-lowest) + 7) / 8,
		})
	}
	return s
}

// A classifier is the scratch memory for finding the buckets of a batch's keys.
type classifier struct {
	buckets []uint16

	// These are for text keys.
	words            []uint64
	ranges           []uint16
	indexes, grouped []uint32
	ends             []uint32 // a stack, with the ends of each open node's ranges
}

// classify returns the bucket of each record of b, valid until the next call.
func (c *classifier) classify(s *splitters, b *engines.Batch) []uint16 {
	n := b.Len()
	c.buckets = mem.Resize(c.buckets, n)
	if s.texts == nil {
		s.ints.find(c.buckets, mem.As[uint64](b.Ints), signBit)
		return c.buckets
	}
	c.words, c.ranges = mem.Resize(c.words, n), mem.Resize(c.ranges, n)
	c.indexes, c.grouped = mem.Resize(c.indexes, n), mem.Resize(c.grouped, n)
	for i := range c.indexes {
		c.indexes[i] = uint32(i)
	}
	c.descend(s.texts, b, c.indexes, c.grouped)
	return c.buckets
}
