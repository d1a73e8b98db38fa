package input

import (
	"cmp"
	"errors"
	"io"
	"sync/atomic"

	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/job/storage"
)

// maxOpenFiles keeps many workers within a small limit on descriptors.
const maxOpenFiles = 8

// A file is an open input.
type file struct {
	name    string
	size    int64
	form    *rows.Form
	reader  *storage.Reader
	section *io.SectionReader // nil if the file can only be read in sequence
	users   atomic.Int32      // the cutter, and splits that are yet to be loaded

	lines int64 // before the first split that is not yet in the ledger
}

// openNext makes the next input the current one, and reads its form.
func (s *Source) openNext() error {
	select {
	case s.openFiles <- struct{}{}:
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
	in := s.unopened[0]
	s.unopened = s.unopened[1:]
	reader, err := in.Open(s.ctx)
	if err != nil {
		return err
	}
	f := &file{name: in.Name, size: in.Size, reader: reader, section: reader.Section()}
	f.users.Store(1)
	s.current = f
	if f.section != nil {
		s.lines.reset(f.section)
	} else {
		s.lines.reset(reader)
	}
	if err := s.detect(f); err != nil {
		return err
	}
	if err := f.form.Agrees(s.model); err != nil {
		return err
	}
	if s.model == nil || s.model.Empty() || s.model.Header == nil && f.form.Header != nil {
		s.model = f.form
	}
	if f.form.Notice != "" && s.config.Notice != nil {
		s.config.Notice(f.form.Notice)
	}
	return nil
}

// detect settles the form of f, and passes over all that precedes its rows.
func (s *Source) detect(f *file) (err error) {
	start := 0
	for opts := s.config.Rows; ; opts.Skip = max(0, opts.Skip-f.form.Lines) {
		if f.form, err = s.detectOnce(f.name, opts); err != nil {
			return err
		}
		s.lines.take(f.form.Start)
		f.lines += int64(f.form.Lines)
		s.Stats.Skipped.Add(int64(f.form.Lines))
		if start += f.form.Start; !f.form.Empty() || f.form.Start == 0 {
			f.form.Start, f.form.Lines = start, int(f.lines)
			return nil
		}
	}
}

// detectOnce shows the parser more and more of the file. The steps are fixed,
// so that no split size can change a form.
func (s *Source) detectOnce(name string, opts rows.Options) (*rows.Form, error) {
	const firstHead, lastHead = 4 << 10, 1 << 20
	for size := firstHead; ; size *= 16 {
		head, err := s.lines.peek(size)
		if err != nil && !errors.Is(err, errLongRow) { // that is reported when its turn comes
			return nil, err
		}
		form, err := rows.Detect(name, head, len(head) < size || size >= lastHead, opts)
		if !errors.Is(err, rows.ErrShortHead) {
			return form, err
		}
	}
}

// stored returns how many bytes of f, as stored, have been read.
func (f *file) stored() int64 {
	if f.section == nil {
		return f.reader.Stored()
	}
	return f.size - f.section.Size() + f.position()
}

func (f *file) position() int64 {
	at, _ := f.section.Seek(0, io.SeekCurrent) // cannot fail
	return at
}

// leave ends one use of f. The last closes it, which checks its size.
func (s *Source) leave(f *file) error {
	if f.users.Add(-1) > 0 {
		return nil
	}
	defer func() { <-s.openFiles }()
	return f.reader.Close()
}

func (s *Source) closeCurrent() error {
	f := s.current
	s.current = nil
	s.storedBefore += max(f.size, f.stored())
	return s.leave(f)
}

// load reads a split that was only measured when it was cut.
func (s *Source) load(sp *split) error {
	p := sp.pieces[0]
	_, err := p.file.section.ReadAt(sp.text, sp.offset)
	return cmp.Or(err, s.leave(p.file))
}
