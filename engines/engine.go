// Package engines defines the one interface behind which onesort's sorting
// algorithms stand, and the batches of records that cross it.
//
// An engine only orders records. Parsing, formatting, reducing and
// partitioning happen in the [Source] and the [Sink], on the engine's own
// goroutines, so they are as parallel as the engine is.
package engines

import (
	"context"
	"errors"
)

// An Engine sorts records. It is safe for concurrent use.
type Engine interface {
	// Name identifies the engine in flags, results and messages.
	Name() string

	// Estimate predicts what Sort needs for an input of the given size.
	Estimate(size Size, opts Options) Estimate

	// Sort writes all of src's records to dst in opts.Order. Records with
	// equal keys keep input order: by split number, then by position.
	//
	// Sort returns the first error of src or dst, or that of ctx soon after
	// ctx ends. It leaves no goroutine or file behind, and writes no block
	// before it has read all of src.
	Sort(ctx context.Context, src Source, dst Sink, opts Options) error
}

// A Source is the input, cut into splits that are numbered from 0 without gaps.
type Source interface {
	// Each calls f with one split after another, in rising order, until none
	// is left or an error occurs. Any number of goroutines may call Each at
	// once; every split goes to just one of them.
	//
	// The batch may be empty. It is lent to f, which may change it but must
	// copy what it keeps.
	Each(ctx context.Context, f func(split int, b *Batch) error) error
}

// A Sink is the output, made of blocks that are numbered from 0 without gaps.
type Sink interface {
	// Write takes one block of the sorted records. Any number of goroutines
	// may call it at once, but a call may wait until all earlier blocks are
	// written, so a goroutine must write its own blocks in rising order.
	//
	// The batch may be empty. Write neither changes nor keeps it.
	Write(ctx context.Context, block int, b *Batch) error
}

// ErrMemory is wrapped by the error of an engine that cannot finish within
// [Options.Memory].
var ErrMemory = errors.New("not enough memory")

// Size describes an input.
type Size struct {
	Records int64
	Bytes   int64  // of all values and text keys together
	Sample  *Batch // typical records, or nil; not to be changed
}

// An Estimate is what an engine expects to need at its peak.
type Estimate struct {
	Memory int64 // bytes; above Options.Memory if the input does not fit
	Temp   int64 // bytes of spill data
}
