// Package gen writes reproducible goods-visit data sets.
//
// A row depends on nothing but its shape, the seed and its own number, and is
// made with integer arithmetic alone. So a data set is the same on every
// machine, and any stretch of it can be made without the rows before it.
package gen

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Version changes whenever the bytes of any shape do.
const Version = 1

// blockRows is how many rows a worker makes at a time.
const blockRows = 1 << 14

// A Spec names a data set, or a stretch of one.
type Spec struct {
	Shape string // the name of one of [Shapes]; empty for [DefaultShape]
	Rows  int64
	Seed  uint64
	From  int64 // number of the first row, from 0
}

// Validate reports what, if anything, is wrong with s.
func (s Spec) Validate() error {
	if s.Rows < 0 || s.From < 0 {
		return errors.New("the row count and the first row cannot be negative")
	}
	if s.Rows > math.MaxInt64/2-s.From {
		return errors.New("rows are numbered up to 2^62")
	}
	_, err := shapeNamed(s.Shape)
	return err
}

// Bytes returns the rows of s.
func (s Spec) Bytes() ([]byte, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return s.appendRows(nil, s.From, s.From+s.Rows), nil
}

// Write writes the rows of s to w, making them on every CPU in constant memory.
func (s Spec) Write(ctx context.Context, w io.Writer) error {
	if err := s.Validate(); err != nil {
		return err
	}
	// Workers take blocks in rotation, and pass the turn to write round a ring.
	turns := make([]chan struct{}, runtime.GOMAXPROCS(0))
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}

	group, ctx := errgroup.WithContext(ctx)
	end, stride := s.From+s.Rows, int64(len(turns))*blockRows
	for worker, turn := range turns {
		group.Go(func() error {
			var block []byte
			for row := s.From + int64(worker)*blockRows; row < end; row += stride {
				block = s.appendRows(block[:0], row, min(row+blockRows, end))
				select {
				case <-turn:
				case <-ctx.Done():
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if _, err := w.Write(block); err != nil {
					return err
				}
				turns[(worker+1)%len(turns)] <- struct{}{}
			}
			return nil
		})
	}
	return group.Wait()
}

// appendRows appends rows from to to-1 of a valid spec.
func (s Spec) appendRows(dst []byte, from, to int64) []byte {
	shape, _ := shapeNamed(s.Shape)
	seed := mix(s.Seed + golden)
	if from == 0 && to > 0 && shape.Header != "" {
		dst = append(append(dst, shape.Header...), '\n')
	}
	for number := from; number < to; number++ {
		dst = append(shape.line(dst, newRow(seed, number)), '\n')
	}
	return dst
}
