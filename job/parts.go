package job

import (
	"io"

	"github.com/onesort/onesort/job/storage"
)

// An output is a folder of parts, or a file or stream as one part.
type output interface {
	Part(i int) (io.WriteCloser, error)
	Commit() error
	Abort()
}

type onePart struct{ *storage.Output }

func (o onePart) Part(int) (io.WriteCloser, error) { return o, nil }
func (onePart) Close() error                       { return nil }

// A partWriter fills the parts of an output one after another.
type partWriter struct {
	output output
	count  int
	header func() []byte // of the first part only, so that parts can be joined
	total  func() int64  // rows to come

	current io.WriteCloser
	opened  int
	rows    int64
}

// Write cuts rows into parts whose sizes differ by at most one row.
func (w *partWriter) Write(text []byte) (int, error) {
	for rest := text; len(rest) > 0; {
		if w.opened == 0 || w.opened < w.count && w.rows == w.rowsIn(w.opened) {
			if err := w.moveTo(w.opened); err != nil {
				return 0, err
			}
		}
		own, n := rest, int64(0)
		if w.opened < w.count {
			own, n = firstLines(rest, w.rowsIn(w.opened)-w.rows)
		}
		if _, err := w.current.Write(own); err != nil {
			return 0, err
		}
		w.rows += n
		rest = rest[len(own):]
	}
	return len(text), nil
}

// rowsIn returns how many rows the first parts hold.
func (w *partWriter) rowsIn(parts int) int64 {
	total, count := w.total(), int64(w.count)
	return total/count*int64(parts) + min(total%count, int64(parts))
}

// moveTo makes part the current one. Any that it passes over stay empty.
func (w *partWriter) moveTo(part int) (err error) {
	for ; w.opened <= part; w.opened++ {
		if w.current != nil {
			if err := w.current.Close(); err != nil {
				return err
			}
		}
		if w.current, err = w.output.Part(w.opened); err != nil {
			return err
		}
		if w.opened == 0 {
			if _, err := w.current.Write(w.header()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *partWriter) finish() error {
	if err := w.moveTo(w.count - 1); err != nil {
		return err
	}
	return w.current.Close()
}
