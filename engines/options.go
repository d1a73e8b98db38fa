package engines

import (
	"io"
	"sync/atomic"
)

// Options are the terms of one sort. The zero value sorts int keys upward on
// every CPU, with no cap on memory.
type Options struct {
	Order

	Memory  int64 // cap on the engine's own buffers in bytes; 0 for none
	Workers int   // most goroutines to keep busy; 0 for one per usable CPU

	// Limit, if positive, is a hint that only the first Limit records are
	// wanted. An engine may drop the others at any stage.
	Limit int64

	// Combine, if not nil, is a hint that records with equal keys will be
	// reduced. It appends to dst one record for each key of a sorted batch.
	// An engine may apply it any number of times, on any goroutine, to
	// records that no other record of their key separates in input order.
	Combine func(dst, sorted *Batch) error

	// Sample, if not nil, is a hint: records from all over the input, in input
	// order. They are not part of the input, and must not be changed.
	Sample *Batch

	Spill    SpillOptions
	Counters *Counters // where to count, if not nil
}

// SpillOptions steer an engine that uses the disk. It chooses its own value
// for each that is zero.
type SpillOptions struct {
	Dir string // where spill data goes

	// Create, if not nil, makes a spill file in place of the engine.
	Create func(dir string) (TempFile, error)

	Compress bool
	Buffer   int64   // bytes in the sort buffer
	SpillAt  float64 // how full that buffer is when a spill starts, up to 1
	Factor   int     // most runs merged at once, from 2 up
	Hold     float64 // share of Memory that may hold spilled runs, up to 1
	MergeAt  float64 // how full that share is when it is merged to disk, up to 1
}

// A TempFile is private scratch space that is gone once it is closed, or the
// process has ended. It is safe for concurrent use.
type TempFile interface {
	io.ReaderAt
	io.WriterAt
	io.Closer

	// Discard is a hint that a range will not be read again.
	Discard(offset, length int64)
}

// Counters record what an engine did. They may be read while it runs.
type Counters struct {
	Spills         atomic.Int64 // times the sort buffer was emptied
	DiskRuns       atomic.Int64 // runs written to disk, by spills and merges
	SpilledRecords atomic.Int64 // records in those runs
	SpilledBytes   atomic.Int64 // bytes in those runs, as stored
	MergePasses    atomic.Int64 // merges that read runs from disk, the last included
}
