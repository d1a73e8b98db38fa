package form

import (
	"bytes"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
	"github.com/onesort/onesort/internal/units"
)

// skip notes a row that is passed over.
func (d *detector) skip(row []byte) {
	if f := d.form; !scan.IsBlank(row) {
		if f.SkippedRows++; len(f.Skipped) < ShownRows {
			f.Skipped = append(f.Skipped, message.Show(row))
		}
	}
}

// peekLines sets the head to the file's next whole lines, or its last line.
func (d *detector) peekLines() error {
	return d.look(func() {
		if end := (scan.Dialect{}).WholeRows(d.head); !d.whole || len(d.head) > sampleBytes && end > 0 {
			d.head, d.short = d.head[:end], end == 0
		}
	})
}

// skipLines passes over the lines that the user asked to skip.
func (d *detector) skipLines() error {
	for left := d.Skip; left > 0; {
		if err := d.peekLines(); err != nil || len(d.head) == 0 {
			return err
		}
		start := 0
		for ; left > 0 && start < len(d.head); left-- {
			line, size := scan.FirstLine(d.head[start:])
			if len(line) > d.longestRow {
				return d.errorAt(start, "%s", TooLong(d.longestRow, d.Printer))
			}
			d.skip(line)
			start += size
		}
		d.discard(start)
	}
	return nil
}

// TooLong is the cause for refusing a long row.
func TooLong(limit int, p message.Printer) string {
	return p.Sprintf("the row is longer than the limit of %s (an eighth of --memory, less with --merge, and at most 16 MiB)", units.FormatSize(int64(limit)))
}

// skipBlank passes over lines of nothing but spaces and possible separators, as
// a spreadsheet writes its empty rows, if there are so many that they would
// crowd the records out of the sample. Whether they really are blank is checked
// once the separator is known.
func (d *detector) skipBlank() error {
	possible := marks + `"` + d.Separator
	for {
		end := 0
		err := d.look(func() {
			if !d.whole && len(bytes.TrimLeft(d.head, possible+" \t\r\n")) == 0 {
				end = scan.Dialect{}.WholeRows(d.head)
				d.short = end == 0
			}
		})
		if err != nil || end == 0 {
			return err
		}
		for _, mark := range []byte(possible) {
			if !slices.Contains(d.blank, mark) && bytes.IndexByte(d.head[:end], mark) >= 0 {
				d.blank = append(d.blank, mark)
			}
		}
		d.discard(end)
	}
}

// readSeparatorLine follows the line with which Excel is told a separator: "sep=;".
func (d *detector) readSeparatorLine() {
	line, size := scan.FirstLine(d.head)
	separator, ok := bytes.CutPrefix(bytes.Trim(line, `"`), []byte("sep="))
	// A spreadsheet that saves the file again pads the line like any other.
	if ok && len(separator) > 0 && size < len(d.head) && strings.Contains(marks+scan.Tab, string(separator[:1])) &&
		len(bytes.Trim(separator, string(separator[:1]))) == 0 {
		if d.Separator == "" {
			d.Separator = string(separator[:1])
		}
		d.skip(line)
		d.discard(size)
	}
}
