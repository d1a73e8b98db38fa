package input

import (
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/onesort/onesort/internal/rows"
)

// A split is whole lines of one file, or of several small ones.
type split struct {
	number int
	text   []byte
	pieces []piece

	unloaded bool // text is yet to be read, from offset in the only piece's file
	offset   int64
	borrowed bool // text is a long row in the source's window, so its lock is kept

	// err is what stopped the cutting. It counts only if no row before it is bad.
	err error
}

// A piece is all the lines of one file in a split: text[from:to].
type piece struct {
	file     *file
	from, to int
}

// cut makes the next split in buffer. The caller holds the source's lock.
func (s *Source) cut(buffer []byte, pieces []piece) split {
	sp := split{number: s.splits, text: buffer[:0], pieces: pieces[:0]}
	for full := false; !full && sp.err == nil; {
		switch {
		case s.current != nil:
			full, sp.err = s.extend(&sp)
		case len(s.unopened) > 0:
			sp.err = s.openNext()
		default:
			full, s.exhausted = true, true
		}
	}
	s.exhausted = s.exhausted || sp.err != nil
	s.splits++
	stored := s.storedBefore
	if s.current != nil {
		stored += s.current.stored()
	}
	s.Stats.Stored.Store(stored)
	return sp
}

// extend adds lines of the current file to sp, or closes that file at its end.
func (s *Source) extend(sp *split) (full bool, err error) {
	f, at := s.current, len(sp.text)
	if at == 0 && f.section != nil {
		if claimed, err := s.claim(sp); claimed || err != nil {
			return true, err
		}
	}
	lines, err := s.lines.peek(s.config.SplitSize - at)
	switch {
	case errors.Is(err, errLongRow):
		return true, &longRowError{f, s.config.LongestRow}
	case err != nil:
		return true, err
	case len(lines) == 0:
		return false, s.closeCurrent()
	case at+len(lines)+rows.Slack <= cap(sp.text):
		sp.text = append(sp.text, lines...)
	case at > 0:
		return true, nil
	default:
		sp.text, sp.borrowed = lines[:len(lines):len(lines)+rows.Slack], true
	}
	s.lines.take(len(lines))
	if n := len(sp.pieces); n > 0 && sp.pieces[n-1].file == f {
		sp.pieces[n-1].to = len(sp.text)
	} else {
		sp.pieces = append(sp.pieces, piece{f, at, len(sp.text)})
	}
	return len(sp.text) >= s.config.SplitSize || sp.borrowed, nil
}

// claim gives sp the next stretch of a large file after reading only enough to
// find its last line end, so that workers can read their splits in parallel.
func (s *Source) claim(sp *split) (bool, error) {
	f, size := s.current, s.config.SplitSize
	start := f.position() - int64(s.lines.buffered())
	if size < reach || size+reach > s.config.LongestRow || f.section.Size()-start <= int64(size+reach) {
		return false, nil
	}
	probe := sp.text[:reach]
	if _, err := f.section.ReadAt(probe, start+int64(size-1)); err != nil {
		return false, err
	}
	_, next := cutLine(probe, false)
	if next < 0 {
		return false, nil
	}
	sp.text, sp.unloaded, sp.offset = sp.text[:size-1+next], true, start
	sp.pieces = append(sp.pieces, piece{f, 0, len(sp.text)})
	f.users.Add(1)
	s.lines.reset(f.section)
	_, _ = f.section.Seek(start+int64(len(sp.text)), io.SeekStart) // cannot fail
	return true, nil
}

// A longRowError is made before the lines above the row are counted, and shown
// only after.
type longRowError struct {
	file  *file
	limit int
}

func (e *longRowError) Error() string {
	return fmt.Sprintf("%s:%d: the row is longer than the limit of %s (an eighth of --memory, and at most 16 MiB)",
		e.file.name, e.file.lines+1, humanize.IBytes(uint64(e.limit)))
}
