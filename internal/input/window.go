package input

import (
	"io"

	"github.com/onesort/onesort/internal/mem"
)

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

// seek drops the window, and leaves bytes from to end-1 of the section to be read.
func (f *file) seek(from, end int64) {
	mem.Release(f.window)
	f.window, f.taken, f.offset, f.end, f.eof = nil, 0, from, end, from == end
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
