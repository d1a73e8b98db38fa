package input

import (
	"errors"
	"fmt"

	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/scan"
)

// ErrCutRow says that the last row of a [File]'s range goes on in the next line.
// The range after it then starts within a row.
var ErrCutRow = errors.New("a row with a line end in a field crosses the end of the split")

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

// cutsRow says whether the range, which ends with text, ends within a row. A row
// that is too long is left for the parser to report.
func (f *file) cutsRow(text []byte, longestRow int) bool {
	if f.section == nil || f.end == f.section.Size() {
		return false
	}
	last := f.form.Scan(text[f.form.WholeRows(text):])
	last.Finish()
	return !last.Ended() && last.Length > 0 && last.Length <= longestRow
}
