// Package runs is a parallel merge sort: it makes sorted runs, keeps them in
// memory or in a spill file, and merges them.
//
// A run is a sequence of pages. A page packs a few hundred sorted records in
// columns, so that any range of them can be found by binary search and copied
// out in one move. Pages lie in frames of 32 KiB, which a pool hands out and
// takes back; a spill file holds the same bytes behind checksums.
//
// No step ever fetches single records from all over memory. [MergeSort.Collect]
// sorts each split while it is in cache. The merge is a partitioned one: a narrow
// range of keys is taken from every run, as [Piece]s, and that block is sorted in
// cache again. A second radix sort costs less than the mispredicted branches of
// a merge by heap, and blocks can go to different workers.
package runs
