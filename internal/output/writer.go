// Package output is a job's last stage. It formats blocks of records on the
// goroutines that bring them, stops at the row limit, and writes each row to
// its part in block order.
package output

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/turn"
)

// ErrLimit stops the stages before a [Writer] once it has all the rows it wants.
var ErrLimit = errors.New("the row limit is reached")

// Config says what a [Writer] writes, and where.
type Config struct {
	Format
	Finish func(dst, src *engines.Batch) // if not nil, makes the records that Format takes
	Header func() []byte                 // of the first part only, so that parts can be joined
	Limit  *int64

	Target Target
	Parts  int
	Hash   bool         // cut parts by Hadoop's hash of the key, not by rank
	Total  func() int64 // the records to come; needed only to cut parts by rank

	Workers     int
	ChunkSize   int   // text that a block may hold before its turn
	SpoolMemory int64 // for rows that wait for their hash part
	CreateTemp  func() (engines.TempFile, error)
	Printer     message.Printer
}

// A Writer is an [engines.Sink]. It must be closed.
type Writer struct {
	Config
	Rows, Bytes atomic.Int64 // written so far

	chunks mem.FreeList[chunk]
	parts  partWriter
	spool  *partSpool // nil unless rows are partitioned by hash

	positions turn.Queue // gives each block the number of its first record
	position  int64
	writes    turn.Queue
}

// NewWriter returns a Writer that has written nothing yet.
func NewWriter(c Config) (w *Writer, err error) {
	c.Parts = max(c.Parts, 1)
	w = &Writer{Config: c}
	w.parts = partWriter{target: c.Target, header: func() []byte {
		header := c.Header()
		w.Bytes.Add(int64(len(header)))
		return header
	}}
	if c.Hash && c.Parts > 1 {
		w.spool, err = newPartSpool(&c)
	}
	return w, err
}

// Write implements [engines.Sink]. Under a limit it returns only once the block
// is written, so that [ErrLimit] comes before any error about a later row.
func (w *Writer) Write(ctx context.Context, block int, b *engines.Batch) error {
	// Two blocks for each worker may wait, formatted, while the workers go on.
	if err := w.writes.Await(ctx, block-2*w.Workers); err != nil {
		return err
	}
	first, rows, err := w.place(ctx, block, b)
	if err != nil {
		return err
	}
	c := w.chunks.Get()
	c.Writer, c.takeTurn = w, func() error { return w.writes.Await(ctx, block) }
	c.add(first, &rows)
	n := int64(rows.Len())
	write := func() error {
		c.takeTurn = nil
		if c.flush(); c.err != nil {
			return c.err
		}
		w.chunks.Put(c)
		if written := w.Rows.Add(n); w.Limit != nil && written == *w.Limit {
			return ErrLimit
		}
		return nil
	}
	if w.Limit != nil {
		return w.writes.Run(ctx, block, write)
	}
	return w.writes.Do(block, write)
}

// place returns the records of b that are within the limit, and how many come
// before them. That means waiting for all earlier blocks to arrive, so it is
// left out where no row's fate depends on its position.
func (w *Writer) place(ctx context.Context, block int, b *engines.Batch) (first int64, rows engines.Batch, err error) {
	n := int64(b.Len())
	if w.Limit != nil || w.Parts > 1 && !w.Hash {
		err = w.positions.Run(ctx, block, func() error {
			if first = w.position; w.Limit != nil {
				n = min(n, *w.Limit-first)
			}
			w.position += n
			return nil
		})
	}
	return first, b.Slice(0, int(n)), err
}

// write takes the next bytes of a part, which need not be whole rows.
func (w *Writer) write(part int, text []byte) error {
	w.Bytes.Add(int64(len(text)))
	if w.spool != nil {
		return w.spool.write(part, text)
	}
	if err := w.parts.moveTo(part); err != nil {
		return err
	}
	_, err := w.parts.current.Write(text)
	return err
}

// Complete follows the last block. It writes all that is still to be written,
// and leaves only the commit to the caller.
func (w *Writer) Complete(ctx context.Context) error {
	if err := w.writes.Check(); err != nil && !errors.Is(err, ErrLimit) {
		return err
	}
	for part := 0; w.spool != nil && part < w.Parts; part++ {
		if err := w.parts.moveTo(part); err != nil {
			return err
		}
		if err := w.spool.copyTo(ctx, w.parts.current, part); err != nil {
			return err
		}
	}
	if err := w.parts.moveTo(w.Parts - 1); err != nil {
		return err
	}
	return errors.Join(w.parts.current.Close(), w.Close())
}

// Close releases w's temporary file.
func (w *Writer) Close() error {
	spool := w.spool
	if w.spool = nil; spool == nil {
		return nil
	}
	return spool.file.Close()
}
