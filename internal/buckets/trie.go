package buckets

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// Text keys are classified by words that hold seven bytes of a key, padded with
// zeros, and then one more than the number of bytes left, up to goesOn.
const (
	wordBytes = 7
	goesOn    = wordBytes + 2

	// No key has these words. They stand for keys that lack a node's prefix.
	beforePrefix = 0
	afterPrefix  = math.MaxUint64

	// maxPrefix limits what a row leaves out, and so how much it grows when read.
	maxPrefix = 64
)

// A node is part of a path-compressed trie. It skips the bytes that all its
// sampled keys share, and divides the keys by the word that follows. A word that
// is too frequent for one bucket leads to a child. So a key is read once, up to
// where it parts from the splitters, however long the prefixes are.
type node struct {
	from    uint32 // bytes that the nodes above have matched
	skipped []byte
	checks  []check // of the skipped bytes
	table   table
	buckets []uint16 // of each range,
	child   []*node  // unless it has a child; nil if none has
}

type trieBuilder struct {
	*splitters
	sample    *engines.Batch
	perBucket int
	budget    int // ranges that may yet be made; every one costs memory in each split
}

// node makes the node for sorted keys of the sample that agree in from bytes.
func (t *trieBuilder) node(keys []engines.Span, from uint32) *node {
	first, last := t.sample.Bytes(keys[0]), t.sample.Bytes(keys[len(keys)-1])
	depth := from
	for int(depth) < len(first) && first[depth] == last[depth] {
		depth++
	}
	words := make([]uint64, len(keys))
	for i, key := range keys {
		words[i] = wordOf(t.sample.Bytes(key)[depth:])
	}
	n := &node{from: from, skipped: bytes.Clone(first[from:depth]), table: newTable(words, t.perBucket, beforePrefix+1, afterPrefix)}
	n.checks, n.buckets = newChecks(n.skipped), make([]uint16, n.table.ranges)
	t.budget -= len(n.buckets)
	prefix := bytes.Clone(first[:min(depth, maxPrefix)])
	for i := range n.buckets {
		lowest, highest := n.table.bounds(i)
		start, _ := slices.BinarySearch(words, lowest)
		end, _ := slices.BinarySearch(words, highest+1)
		b := bucket{prefix: prefix}
		switch oneWord := lowest == highest; {
		case lowest == beforePrefix || lowest == afterPrefix:
			b.prefix = prefix[:min(from, maxPrefix)]
		case oneWord && byte(lowest) == goesOn && end-start >= t.perBucket && t.budget > 0:
			if n.child == nil {
				n.child = make([]*node, len(n.buckets))
			}
			n.child[i] = t.node(keys[start:end], depth+wordBytes)
			continue
		case oneWord && byte(lowest) < goesOn && start < end:
			key := t.sample.Bytes(keys[start])
			b = bucket{equal: true, prefix: bytes.Clone(key[:min(len(key), maxPrefix)])}
		}
		n.buckets[i], t.buckets = uint16(len(t.buckets)), append(t.buckets, b)
	}
	return n
}

// wordOf returns the word for what is left of a key.
func wordOf(rest []byte) uint64 {
	var word [8]byte
	copy(word[:wordBytes], rest)
	word[wordBytes] = byte(min(len(rest)+1, goesOn))
	return binary.BigEndian.Uint64(word[:])
}

// descend finds the buckets of the records of b that have reached n. It takes them
// all through one node before it visits the next, so that its loops have no
// branch that depends on a key. Both lists are overwritten.
func (c *classifier) descend(n *node, b *engines.Batch, indexes, spare []uint32) {
	words, ranges := c.words[:len(indexes)], c.ranges[:len(indexes)]
	for done := 0; done < len(indexes); done++ {
		if done += n.loadWords(words[done:], indexes[done:], b.Texts, b.Data); done < len(indexes) {
			words[done] = n.word(b.Bytes(b.Texts[indexes[done]]))
		}
	}
	n.table.find(ranges, words, 0)
	for i, index := range indexes {
		c.buckets[index] = n.buckets[ranges[i]]
	}
	if n.child == nil {
		return
	}
	base := len(c.ends)
	c.ends = append(c.ends, make([]uint32, len(n.child))...)
	ends := c.ends[base:]
	groupByRange(spare, indexes, ranges, ends)
	var start uint32
	for i, end := range ends {
		if n.child[i] != nil && start < end {
			c.descend(n.child[i], b, spare[start:end], indexes[start:end])
		}
		start = end
	}
	c.ends = c.ends[:base]
}

// groupByRange is a counting sort. It leaves in ends where each range ends in dst.
func groupByRange(dst, indexes []uint32, ranges []uint16, ends []uint32) {
	for _, r := range ranges {
		ends[r]++
	}
	var start uint32
	for r, count := range ends {
		ends[r], start = start, start+count
	}
	for i, r := range ranges[:len(indexes)] {
		at := ends[r]
		dst[at], ends[r] = indexes[i], at+1
	}
}

// word returns the word by which n divides key.
func (n *node) word(key []byte) uint64 {
	if rest, ok := bytes.CutPrefix(key[n.from:], n.skipped); ok {
		return wordOf(rest)
	}
	if bytes.Compare(key[n.from:], n.skipped) < 0 {
		return beforePrefix
	}
	return afterPrefix
}

// loadWords is the fast way to [node.word]. It stops at a key that lacks the
// node's prefix or is too near the end of data, and returns how many it loaded.
func (n *node) loadWords(words []uint64, indexes []uint32, keys []engines.Span, data []byte) int {
	in, lastEnd := mem.Uncheck(data), len(data)-8
	from, skip, checks := int(n.from), len(n.skipped), n.checks
	words = words[:len(indexes)]
	for i, index := range indexes {
		key := keys[index]
		start := int(key.Start) + from
		left := int(key.End) - start - skip
		if left < 0 || int(key.End) > lastEnd {
			return i
		}
		for j, c := range checks {
			if le.Uint64(in.Word(start+8*j))&c.mask != c.bytes {
				return i
			}
		}
		left = min(left, goesOn-1)
		words[i] = binary.BigEndian.Uint64(in.Word(start+skip))&mem.FirstBytes(uint(left))&^0xff | uint64(left+1)
	}
	return len(indexes)
}

// A check compares up to eight bytes of a key at once.
type check struct{ bytes, mask uint64 }

func newChecks(text []byte) (checks []check) {
	for some := range slices.Chunk(text, 8) {
		var padded [8]byte
		copy(padded[:], some)
		checks = append(checks, check{le.Uint64(padded[:]), 1<<(8*len(some)) - 1})
	}
	return checks
}
