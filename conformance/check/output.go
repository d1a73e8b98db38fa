package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/job/storage"
)

// blockSize lets a block and its records stay in cache.
const blockSize = 256 << 10

// A block is consecutive rows of one part of the output.
type block struct {
	engines.Batch
	number, part int
	firstRow     int64
	malformed    *fault // what is wrong with the line after the batch's last, if anything
}

// An outputReader cuts the output's parts into blocks, for any number of goroutines.
type outputReader struct {
	*checker
	ctx context.Context

	mu      sync.Mutex
	part    int
	current *storage.Reader // nil between parts
	rest    []byte          // read, but in no block yet
	long    []byte          // the one buffer for rows that exceed a block
	blocks  int
	rows    int64
	err     error
}

func (c *checker) openOutput(ctx context.Context) (*outputReader, error) {
	return &outputReader{checker: c, ctx: ctx}, c.listParts(ctx)
}

func (r *outputReader) close() {
	if r.current != nil {
		r.current.Close()
	}
}

// eachBlock calls a function from newWorker with every block, on several goroutines.
func (c *checker) eachBlock(ctx context.Context, newWorker func(context.Context) func(*block) error) error {
	r, err := c.openOutput(ctx)
	if err != nil {
		return err
	}
	defer r.close()
	return c.inParallel(ctx, func(ctx context.Context) error {
		cursor, f := outputCursor{reader: r}, newWorker(ctx)
		for ctx.Err() == nil {
			if more, err := cursor.next(f); !more || err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

// An outputCursor is one goroutine's share of an outputReader.
type outputCursor struct {
	reader *outputReader
	buffer []byte
	parser rows.Parser
	block  block
}

// next lends f the next block, and says whether there was one.
func (c *outputCursor) next(f func(*block) error) (bool, error) {
	r, b := c.reader, &c.block
	if c.buffer == nil {
		c.buffer = make([]byte, blockSize, blockSize+rows.Slack)
	}
	r.mu.Lock()
	unlock := sync.OnceFunc(r.mu.Unlock)
	defer unlock()
	var text []byte
	if r.err == nil {
		text, r.err = r.cut(c.buffer, b)
	}
	if r.err != nil {
		if errors.Is(r.err, errNoMoreParts) {
			return false, nil
		}
		return false, r.err
	}
	if len(text) <= blockSize { // so not in the shared buffer
		unlock()
	}
	c.parse(text)
	return true, f(b)
}

var errNoMoreParts = errors.New("no more parts")

// cut reads whole lines, and says in b where they belong.
func (r *outputReader) cut(buffer []byte, b *block) (text []byte, err error) {
	*b = block{Batch: b.Batch, number: r.blocks, part: r.part, firstRow: r.rows}
	if r.current == nil {
		if r.part == len(r.parts) {
			return nil, errNoMoreParts
		}
		if b.malformed, err = r.openPart(); err != nil {
			return nil, err
		}
	}
	text, ended, err := r.fill(append(buffer[:0], r.rest...), blockSize)
	end := bytes.LastIndexByte(text, '\n') + 1
	// A key and a value may each be as long as an input row.
	for end == 0 && !ended && err == nil && len(text) <= 2*r.longestRow+blockSize {
		r.long = slices.Grow(r.long[:0], 2*r.longestRow+3*blockSize)
		if len(text) == blockSize {
			text = append(r.long, text...)
		}
		text, ended, err = r.fill(text, len(text)+blockSize-1)
		end = bytes.LastIndexByte(text, '\n') + 1
	}
	if err != nil {
		return nil, err
	}

	r.blocks++
	r.rest = append(r.rest[:0], text[end:]...)
	r.rows += int64(bytes.Count(text, []byte("\n")))
	switch {
	case ended && len(r.rest) > 0:
		b.malformed = cmp.Or(b.malformed, faultf(Format, r.rows, "%s has no line end", rows.Show(r.rest)))
	case !ended && end == 0:
		b.malformed = cmp.Or(b.malformed, faultf(Format, r.rows, "%s is longer than any input row", rows.Show(r.rest)))
	case ended:
		err = r.current.Close()
		r.current = nil
		r.part++
	}
	if b.malformed != nil {
		r.close()
		r.current, r.part = nil, len(r.parts)
	}
	return text[:end], err
}

// openPart starts the next part, and passes over the header if it belongs there.
func (r *outputReader) openPart() (_ *fault, err error) {
	if r.current, err = r.parts[r.part].Open(r.ctx); err != nil {
		return nil, err
	}
	if r.part == len(r.partStarts) {
		r.partStarts = append(r.partStarts, r.rows)
	}
	if r.part > 0 || r.header == nil {
		return nil, nil
	}
	want := append(slices.Clip(r.header), '\n')
	got, _, err := r.fill(make([]byte, 0, len(want)), len(want))
	if err == nil && !bytes.Equal(got, want) {
		return faultf(Format, headerRow, "the output does not start with the header %s", rows.Show(r.header)), nil
	}
	return nil, err
}

// fill reads until text has the given size or the part has ended.
func (r *outputReader) fill(text []byte, size int) (_ []byte, ended bool, err error) {
	for len(text) < size && err == nil {
		var n int
		n, err = r.current.Read(text[len(text):size])
		text = text[:len(text)+n]
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is no clean end
		return text, true, nil
	}
	return text, false, err
}

// parse fills the block with the records of text, up to its first malformed line.
func (c *outputCursor) parse(text []byte) {
	b, form := &c.block, c.reader.form
	b.Reset(form.Options.KeyType)
	if b.malformed != nil && b.malformed.row == headerRow {
		return
	}
	if at := bytes.IndexByte(text, '\r'); at >= 0 {
		text = text[:bytes.LastIndexByte(text[:at], '\n')+1]
		b.malformed = faultf(Format, b.firstRow+int64(bytes.Count(text, []byte("\n"))), "the line holds a carriage return")
	}
	b.Data = text
	c.parser.Parse(form, &b.Batch, 0, len(text), func(bad rows.BadRow) bool {
		b.malformed = faultf(Format, b.firstRow+int64(bad.Line), "%s", bad.Cause)
		return false
	})
}
