package runs

import (
	"errors"
	"fmt"
	"io"

	"github.com/onesort/onesort/internal/mem"
)

// ErrDamaged is wrapped by the error for spill data that is not as it was written.
var ErrDamaged = errors.New("is damaged")

// discardStep is how much of a run is read before its disk space is given back.
const discardStep = 1 << 20

// A pageReader yields the pages of a run.
type pageReader struct {
	pool    *pool
	run     *Run
	segment segment // what is left of it

	// These are for a run in a file.
	offset    int64
	header    [segmentHeaderSize]byte // of the segment at offset
	discard   bool
	discarded int64
}

func newPageReader(pool *pool, run *Run, discard bool) pageReader {
	return pageReader{pool: pool, run: run, offset: run.start, discard: discard, discarded: run.start}
}

// next returns the next page, or nil after the last. With the last page of a
// segment comes its frame, which the caller must give back to the pool.
func (r *pageReader) next() (p page, ends *frame, err error) {
	if len(r.segment.pages) == 0 {
		switch {
		case len(r.run.segments) > 0:
			r.segment, r.run.segments[0] = r.run.segments[0], segment{}
			r.run.segments = r.run.segments[1:]
		case r.offset < r.run.end:
			if r.segment, err = r.load(); err != nil {
				return nil, nil, err
			}
		default:
			return nil, nil, nil
		}
	}
	size := page(r.segment.pages).size()
	p, r.segment.pages = r.segment.pages[:size], r.segment.pages[size:]
	if len(r.segment.pages) == 0 {
		ends, r.segment = r.segment.frame, segment{}
	} else {
		mem.Prefetch(r.segment.pages[:headerSize])
	}
	return p, ends, nil
}

// load reads a segment, and in the same call the header of the one after it.
func (r *pageReader) load() (segment, error) {
	if r.offset == r.run.start {
		if err := r.readAt(r.header[:], r.offset); err != nil {
			return segment{}, err
		}
	}
	size, sum := le.Uint32(r.header[:]), le.Uint32(r.header[4:])
	stored := int(size &^ compressedBit)
	next := r.offset + int64(segmentHeaderSize+stored)
	if stored == 0 || stored > r.run.longest || next > r.run.end {
		return segment{}, r.damaged()
	}
	f, err := r.pool.get(stored)
	if err != nil {
		return segment{}, err
	}
	withHeader := f.bytes[:stored+int(min(segmentHeaderSize, r.run.end-next))]
	if err := r.readAt(withHeader, r.offset+segmentHeaderSize); err != nil {
		return segment{}, err
	}
	s := segment{frame: f, pages: f.bytes[:stored]}
	if checksum(r.offset, size, s.pages) != sum {
		return segment{}, r.damaged()
	}
	copy(r.header[:], withHeader[stored:])
	r.offset = next
	if r.discard && (next-r.discarded >= discardStep || next == r.run.end) {
		r.run.file.temp.Discard(r.discarded, next-r.discarded)
		r.discarded = next
	}
	if size&compressedBit != 0 {
		return r.decompress(s)
	}
	return s, nil
}

func (r *pageReader) decompress(s segment) (segment, error) {
	defer r.pool.put(s.frame)
	f, err := r.pool.get(0)
	if err != nil {
		return segment{}, err
	}
	pages, err := r.run.file.codec.decoder.DecodeAll(s.pages, f.bytes[:0])
	if err != nil {
		return segment{}, r.damaged()
	}
	return segment{frame: f, pages: pages}, nil
}

func (r *pageReader) readAt(p []byte, offset int64) error {
	n, err := r.run.file.temp.ReadAt(p, offset)
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case n < len(p):
		return r.damaged()
	}
	return nil
}

func (r *pageReader) damaged() error {
	return fmt.Errorf("%s %w at byte %d", r.run.file.name, ErrDamaged, r.offset)
}
