// Package buckets is the distribution step of a sample sort: it scatters records
// by key into buckets in memory, each of which can then be sorted in cache.
//
// The splitters between the buckets come from a sample of the keys. A key that is
// frequent in the sample gets an equality bucket, which needs no sorting and can
// be cut anywhere. A sample can mislead, but that costs only time: a bucket that
// grows too large is distributed again, by splitters from a sample of all of it.
//
// Each [Worker] appends rows to streams of its own, one for each bucket, so workers
// seldom need a lock. A row leaves out what its bucket implies: the high bytes of
// an int key, or the prefix of a text key. Workers note how much each split adds to
// each stream. Reading follows these notes to put a bucket's rows back in input
// order, which keeps the sort stable.
//
// See Sanders and Winkel, "Super Scalar Sample Sort", and for text keys Bingmann
// and Sanders, "Parallel String Sample Sort".
package buckets
