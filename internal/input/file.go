package input

import (
	"cmp"
	"context"
	"io"
	"sync/atomic"

	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/rows"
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
	above   []byte // the end of the text that has been cut; the cutter owns it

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
