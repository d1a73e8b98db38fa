package form

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
	"github.com/onesort/onesort/internal/units"
)

// ShownRows is the most skipped rows that are quoted to the user.
const ShownRows = 10

// A Text is a file that is being read from its top.
type Text interface {
	// Peek returns the next n bytes, or fewer at the file's end. They are valid
	// until the next call.
	Peek(n int) ([]byte, error)
	Discard(n int)
}

type detector struct {
	Options
	form       *Form
	text       Text
	longestRow int

	head  []byte // the next bytes of text
	whole bool   // no more of the file is to be looked at
	short bool   // head was too short for the sample
	blank []byte // the marks in the lines that skipBlank passed over

	// These hold the samples of all readings of the head.
	rows  []row
	cells []cell
}

// detectors keeps a folder of small files from making garbage faster than it is collected.
var detectors = sync.Pool{New: func() any { return new(detector) }}

// Detect decides the form of a file, and discards all that is above its first record.
func Detect(name string, text Text, opts Options, longestRow int) (*Form, error) {
	opts.Separator = opts.separator()
	d := detectors.Get().(*detector)
	defer func() {
		d.forgetSamples()
		*d = detector{rows: d.rows, cells: d.cells}
		detectors.Put(d)
	}()
	d.Options, d.form, d.text, d.longestRow = opts, &Form{Name: name, QuotesGiven: opts.Quotes != ""}, text, longestRow
	if err := d.skipLines(); err != nil {
		return nil, err
	}
	if err := d.skipBlank(); err != nil {
		return nil, err
	}
	d.readSeparatorLine()
	if err := d.decide(); err != nil {
		return nil, err
	}
	return d.form, nil
}

func (d *detector) forgetSamples() {
	clear(d.rows)
	clear(d.cells)
	d.rows, d.cells = d.rows[:0], d.cells[:0]
}

// look calls f with more and more of the file, until f no longer sets d.short.
// Most files need only the first step.
func (d *detector) look(f func()) (err error) {
	most := sampleBytes + d.longestRow + len("\r\n")
	for size := 4 << 10; ; size = min(size*8, most) {
		if d.head, err = d.text.Peek(size); err != nil {
			return err
		}
		d.whole, d.short = len(d.head) < size || size == most, false
		d.forgetSamples()
		if f(); !d.short {
			return nil
		}
	}
}

// discard passes over the first n bytes of the head.
func (d *detector) discard(n int) {
	d.form.Start += int64(n)
	d.form.Lines += int64(scan.CountLines(d.head[:n]))
	d.text.Discard(n)
	d.head = d.head[n:]
}

func (d *detector) errorAt(offset int, format string, args ...any) error {
	line := d.form.Lines + int64(scan.CountLines(d.head[:offset])) + 1
	return fmt.Errorf("%s:%d: %w", d.form.Name, line, d.Printer.Errorf(format, args...))
}

func (d *detector) decide() error {
	var r, rival *reading
	if err := d.look(func() { r, rival = d.choose() }); err != nil {
		return err
	}
	switch {
	case len(r.rows) == 0 && len(d.head) < sampleBytes:
		d.discard(len(d.head))
		return nil
	case rival != nil:
		return fmt.Errorf("%s: %w", d.form.Name,
			d.Printer.Errorf("both %q and %q could separate its columns; choose with --separator", r.Separator, rival.Separator))
	case r.doubt != nil:
		return d.errorAt(r.doubt.start, "the quotes in %s enclose a field, but those in other rows do not; say --quotes csv or --quotes none",
			message.Show(r.doubt.text))
	case r.evidence == weak && !r.covers():
		return d.errorAt(r.header.start, "%s may be a title, and is no --header for the rows below; say --skip to pass over it, or --header=false to sort it",
			message.Show(r.header.text))
	case r.evidence == weak:
		return d.errorAt(r.header.start, "%s may be a header; say --header to skip it, or --header=false to sort it", message.Show(r.header.text))
	}
	if err := d.describe(r); err != nil {
		return err
	}
	if len(r.body) == 0 && !d.whole { // records may follow after many blank rows
		if err := d.skipBlank(); err != nil {
			return err
		}
		if err := d.look(func() { r.body = d.sample(r.Dialect) }); err != nil {
			return err
		}
	}
	for _, mark := range d.blank {
		if !strings.Contains(r.Separator, string(mark)) && (mark != '"' || r.Quoting&scan.CSV == 0) {
			return d.errorAt(0, "the rows above this one have only marks such as %q, which does not separate its columns (see --separator and --skip)", mark)
		}
	}
	d.keepSample(r)
	return nil
}

// describe fills in the form, and passes over the titles and the header.
func (d *detector) describe(r *reading) error {
	f := d.form
	f.Dialect, f.RowNames, f.Fields = r.Dialect, r.rowNames, r.width
	if r.header != nil || r.Separator != scan.Tab {
		f.Width = r.width - r.offset()
	}
	if len(r.rows) == 0 {
		return nil
	}
	top := r.rows[len(r.titles)]
	f.Line = f.Lines + int64(scan.CountLines(d.head[:top.start])) + 1
	if r.header == nil {
		if len(top.text) <= longestCell && (top.width < r.width || !slices.ContainsFunc(top.cells, func(c cell) bool { return c.kind == number })) {
			f.Stray = bytes.Clone(top.text)
		}
		return nil
	}

	// Every open file keeps its header, so a header has a lower limit than a row.
	if limit := max(d.longestRow/16, min(d.longestRow, 64<<10)); len(top.text) > limit {
		return d.errorAt(top.start, "the header is longer than the limit of %s (a 128th of --memory, and at most 1 MiB)", units.FormatSize(int64(limit)))
	}
	for _, x := range r.rows[:len(r.titles)+1] {
		if x.malformed && (x.multiline || x.start == top.start) {
			return d.errorAt(x.start, "the quotes in %s do not pair up (see --quotes and --skip)", message.Show(x.text))
		}
	}
	for _, title := range r.titles {
		d.skip(title.text)
	}
	f.Header, f.Names, f.MostFilled = bytes.Clone(top.text), top.names(), top.filled+r.offset()
	d.discard(top.end)
	return nil
}

// keepSample copies the records that surely are what they seem.
func (d *detector) keepSample(r *reading) {
	f := d.form
	size := 0
	for _, x := range r.body {
		size += min(len(x.text), longestCell*len(x.cells))
	}
	text := make([]byte, 0, size)
	for _, x := range r.body {
		f.Multiline = f.Multiline || x.multiline
		if x.malformed || f.Overfilled(x.filled) || !f.Allows(x.width) || x.width != f.Fields && bytes.ContainsAny(x.text, `"\`) {
			continue
		}
		record := make([][]byte, len(x.cells))
		for i, c := range x.cells {
			text = append(text, c.text...)
			record[i] = slices.Clip(text[len(text)-len(c.text):])
		}
		f.Sample = append(f.Sample, record[r.offset():])
	}
}
