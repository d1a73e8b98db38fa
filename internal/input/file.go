package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/scan"
)

// maxOpenFiles keeps many workers within a small limit on descriptors.
const maxOpenFiles = 8

// A File is one input.
type File struct {
	Name string
	Size int64 // as stored; -1 for a stream, which can be opened only once
	Open func(context.Context) (Reader, error)

	// If To is positive, only the lines that start in bytes From to To-1 of the
	// file's Section are read. Unless From is 0, they are numbered from 1. The
	// file's form is still that of its top.
	From, To int64
}

// ErrCutRow says that the last row of a [File]'s range goes on in the next line.
// The range after it then starts within a row.
var ErrCutRow = errors.New("a row with a line end in a field crosses the end of the split")

// A Reader yields a file's decoded text, without its byte-order mark.
type Reader interface {
	io.ReadCloser
	Section() *io.SectionReader // the same text, or nil if it can only be read in sequence
	Stored() int64              // the bytes, as stored, behind what Read has returned
	HasBOM() bool               // known after the first read
}

// A file is an open input. It is a [form.Text].
type file struct {
	File
	index   int
	form    *form.Form
	builder rows.Builder
	sampled bool   // its top has records
	above   []byte // the text before the range, if that does not start at the top

	reader  Reader
	section *io.SectionReader // nil for a stream
	users   atomic.Int32      // whoever claims from it, and splits that are yet to be loaded
	slot    chan struct{}     // to be emptied when it is closed, if not nil

	window   []byte // window[taken:] was read ahead to find the form
	taken    int
	released int   // of window
	offset   int64 // in the text, of the first byte that is neither claimed nor in window
	end      int64 // in the section
	eof      bool
	stored   int64 // counted in the stats so far
	claimed  int64

	// The ledger owns these.
	entered bool
	lines   int64 // before the first piece that is not yet entered
	parsed  int64
}

// open opens a file, and passes over all that precedes its records.
func (s *Source) open(i int) (*file, error) {
	f := &file{File: s.file(i), index: i}
	var err error
	if f.reader, err = f.Open(s.ctx); err != nil {
		return nil, err
	}
	f.users.Store(1)
	if f.section = f.reader.Section(); f.section != nil {
		f.end = f.section.Size()
	}
	if err := f.readTop(s.config); err != nil {
		_ = f.reader.Close() // the first error is the one to report
		return nil, err
	}
	return f, nil
}

func (f *file) readTop(c Config) (err error) {
	if f.form, err = form.Detect(f.Name, f, c.Form, c.LongestRow); err != nil {
		return err
	}
	f.form.BOM, f.lines = f.reader.HasBOM(), f.form.Lines
	if c.Builder != nil {
		if f.builder, err = c.Builder(f.form); err != nil {
			return err
		}
	}
	f.sampled, f.form.Sample = len(f.form.Sample) > 0, nil
	if f.To > 0 {
		return f.narrow(c.LongestRow)
	}
	if f.section != nil && cap(f.window) > 32<<10 { // cheaper to read again than to hold
		f.seek(f.form.Start, f.end)
	}
	return nil
}

// seek drops the window, and leaves bytes from to end-1 of the section to be read.
func (f *file) seek(from, end int64) {
	mem.Release(f.window)
	f.window, f.taken, f.offset, f.end, f.eof = nil, 0, from, end, from == end
}

// narrow leaves only the file's range to be read.
func (f *file) narrow(longestRow int) error {
	if f.section == nil {
		return fmt.Errorf("%s cannot be read in parts", f.Name)
	}
	if f.From > 0 {
		f.entered, f.lines, f.stored = true, 0, f.From
	}
	from, end, err := f.linesIn(f.From, f.To, longestRow)
	if err != nil {
		return err
	}
	f.seek(from, end)
	f.above = make([]byte, min(f.offset-f.form.Start, rows.ContextBytes))
	return f.readAt(f.above, f.offset-int64(len(f.above)))
}

// linesIn returns the bounds of the lines that start in the given range, below the header.
func (f *file) linesIn(from, to int64, longestRow int) (start, end int64, err error) {
	if start, err = f.lineAt(from, longestRow); err != nil {
		return 0, 0, err
	}
	end, err = f.lineAt(to, longestRow)
	return start, max(start, end), err
}

// lineAt returns the start of the first line at or after offset. It gives up
// within a line that is too long to be read anyway.
func (f *file) lineAt(offset int64, longestRow int) (int64, error) {
	if offset <= f.form.Start {
		return f.form.Start, nil
	}
	var probe [4 << 10]byte
	at := offset - 1
	for ; at < f.section.Size() && at <= offset+int64(longestRow); at += int64(len(probe) - 1) {
		text := probe[:min(int64(len(probe)), f.section.Size()-at)]
		if err := f.readAt(text, at); err != nil {
			return 0, err
		}
		// The last byte is read again, since a CR there may have an LF after it.
		if line, size := scan.FirstLine(text); len(line) < len(probe)-1 {
			return at + int64(size), nil
		}
	}
	return min(at, f.section.Size()), nil
}

func (f *file) readAt(p []byte, offset int64) error {
	if len(p) == 0 {
		return nil
	}
	_, err := f.section.ReadAt(p, offset)
	return err
}

// fill reads on until p is full or the file has ended.
func (f *file) fill(p []byte) (n int, err error) {
	if f.section != nil {
		n = int(min(int64(len(p)), f.end-f.offset))
		if err := f.readAt(p[:n], f.offset); err != nil {
			return 0, err
		}
		f.offset += int64(n)
		f.eof = f.offset == f.end
		return n, nil
	}
	for n < len(p) && !f.eof && err == nil {
		var got int
		got, err = f.reader.Read(p[n:])
		n, f.offset = n+got, f.offset+int64(got)
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is no clean end
			f.eof, err = true, nil
		}
	}
	return n, err
}

// Peek implements [form.Text].
func (f *file) Peek(n int) ([]byte, error) {
	unread := f.window[f.taken:]
	if len(unread) >= n || f.eof {
		return unread[:min(n, len(unread))], nil
	}
	if f.section != nil {
		n = int(min(int64(n), int64(len(unread))+f.end-f.offset))
	}
	old := f.window
	if cap(old) < n {
		f.window = make([]byte, n)
		defer mem.Release(old)
	}
	f.window, f.taken, f.released = append(f.window[:0], unread...), 0, 0
	got, err := f.fill(f.window[len(unread):n])
	f.window = f.window[:len(unread)+got]
	return f.window, err
}

// Discard implements [form.Text].
func (f *file) Discard(n int) { f.taken += n }

// read fills p with the next bytes, or those that are left.
func (f *file) read(p []byte) (int, error) {
	n := copy(p, f.window[f.taken:])
	// A long row in the sample must not be held here and in the cutter at once.
	if f.taken += n; f.taken-f.released >= 256<<10 {
		mem.Release(f.window[f.released:f.taken:f.taken])
		f.released = f.taken
	}
	if f.taken == len(f.window) {
		f.window, f.taken, f.released = nil, 0, 0
	}
	more, err := f.fill(p[n:])
	return n + more, err
}

// drained says whether every byte has been claimed.
func (f *file) drained() bool { return f.eof && f.taken == len(f.window) }

// openNext makes the next input the current one.
func (s *Source) openNext() (err error) {
	select {
	case s.openFiles <- struct{}{}:
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
	s.next++
	if s.current, err = s.open(s.next - 1); err == nil {
		s.current.slot = s.openFiles
	}
	return err
}

// countStored brings the stats up to what has been read of f.
func (s *Source) countStored(f *file) {
	stored := f.offset
	switch {
	case f.drained() && f.To == 0 && f.Size >= 0:
		stored = f.Size
	case f.section == nil:
		stored = f.reader.Stored()
	}
	s.Stats.Stored.Add(stored - f.stored)
	f.stored = stored
}

func (s *Source) closeCurrent() error {
	f := s.current
	s.current = nil
	s.countStored(f)
	return f.leave()
}

// leave ends one use of f. The last closes it, which checks its size.
func (f *file) leave() error {
	if f.users.Add(-1) > 0 {
		return nil
	}
	if f.slot != nil {
		defer func() { <-f.slot }()
	}
	return f.reader.Close()
}

// load reads a range that was only noted when it was claimed.
func (f *file) load(p []byte, offset int64) error {
	err := f.readAt(p, offset)
	return cmp.Or(err, f.leave())
}
