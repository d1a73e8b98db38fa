package input

import (
	"bytes"
	"errors"
	"io"

	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/rows"
)

const (
	reach    = 4 << 10  // how far past a split's size its last line usually ends
	longStep = 64 << 10 // how much more is read at a time if it does not
)

var errLongRow = errors.New("long row")

// A lineReader cuts a stream at line ends.
type lineReader struct {
	from    io.Reader
	longest int    // bytes in a row, without its end
	window  []byte // window[start:] is read but not yet taken
	start   int
	eof     bool
}

func (l *lineReader) reset(from io.Reader) {
	l.from, l.window, l.start, l.eof = from, l.window[:0], 0, false
}

// peek returns the next lines, through the one that holds byte number size. It
// stops before a row that is too long, or fails with errLongRow if that is the
// first. At the end of the stream it returns nothing.
func (l *lineReader) peek(size int) ([]byte, error) {
	if err := l.fill(size+reach, size+reach); err != nil {
		return nil, err
	}
	text := l.window[l.start:]
	if len(text) < size {
		return text, nil
	}
	searched := size - 1
	if searched > 0 && text[searched] == '\n' && text[searched-1] == '\r' {
		searched--
	}
	lastLine := bytes.LastIndexAny(text[:searched], "\r\n") + 1
	for {
		line, next := cutLine(text[searched:], l.eof)
		switch {
		case searched+line-lastLine > l.longest && lastLine == 0:
			return nil, errLongRow
		case searched+line-lastLine > l.longest:
			return text[:lastLine], nil
		case next >= 0:
			return text[:searched+next], nil
		}
		searched += line
		if err := l.fill(len(text)+longStep, size+l.longest+2*longStep); err != nil {
			return nil, err
		}
		text = l.window[l.start:]
	}
}

// cutLine returns the length of text's first line, and where the next starts.
// That is -1 if more text is needed to tell, as after a CR that an LF may follow.
func cutLine(text []byte, eof bool) (length, next int) {
	length, next = len(text), -1
	if lf := bytes.IndexByte(text, '\n'); lf >= 0 {
		length, next = lf, lf+1
	}
	if cr := bytes.IndexByte(text[:length], '\r'); cr >= 0 {
		if cr+1 < length {
			next = cr + 1
		}
		length = cr
	}
	if next < 0 && eof {
		next = len(text)
	}
	return length, next
}

// fill reads until want bytes are at hand, in a window that grows to the given
// capacity if it must grow.
func (l *lineReader) fill(want, capacity int) error {
	unread := l.window[l.start:]
	if l.eof || len(unread) >= want {
		return nil
	}
	if old := l.window; cap(old) < want+rows.Slack {
		l.window = append(make([]byte, 0, capacity+rows.Slack), unread...)
		mem.Release(old)
	} else if l.start > 0 {
		l.window = append(old[:0], unread...)
	}
	l.start = 0
	for len(l.window) < want && !l.eof {
		n, err := l.from.Read(l.window[len(l.window):want])
		l.window = l.window[:len(l.window)+n]
		if l.eof = err == io.EOF; err != nil && !l.eof { //nolint:errorlint // a wrapped EOF is no clean end
			return err
		}
	}
	return nil
}

// take passes over n bytes that peek has returned.
func (l *lineReader) take(n int) { l.start += n }

// buffered returns how many bytes are read but not yet taken.
func (l *lineReader) buffered() int { return len(l.window) - l.start }
