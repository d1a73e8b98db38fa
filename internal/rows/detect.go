package rows

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onesort/onesort/engines"
)

// ErrShortHead says that [Detect] needs more of the file.
var ErrShortHead = errors.New("too little of the file to tell its form")

// The sample is fixed by the file alone, so that no buffer's size can change a
// result. Blank lines do not count, however many there are at the top.
const (
	sampleRows      = 100
	sampleBytes     = 1 << 20 // the row that crosses this is the last
	sampleSeparated = 10_000  // most lines of nothing but separators
)

// A row is a sampled line.
type row struct {
	text   []byte
	number int // of the line, from 1
	end    int // offset in the head, after the line end
}

// Detect decides a file's form from head, which is the start of the decoded
// file, cut at a line end. If whole is false, it may return [ErrShortHead].
func Detect(name string, head []byte, whole bool, opts Options) (*Form, error) {
	var room [sampleRows]row
	sample, skipped, full := takeSample(room[:0], head, opts.Skip)
	if !full && !whole {
		return nil, ErrShortHead
	}
	f := &Form{Name: name, Options: opts, Start: skipped.end, Lines: skipped.number}
	if len(sample) == 0 {
		return f, nil
	}

	var err error
	if f.Dialect, err = findDialect(sample, opts); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	last := sample[len(sample)-1]
	sample = slices.DeleteFunc(sample, func(r row) bool { return f.blank(r.text) })
	if len(sample) == 0 {
		f.Dialect, f.Start, f.Lines = Dialect{}, last.end, last.number
		return f, nil
	}
	if err := f.settle(sample); err != nil {
		return nil, err
	}
	return f, nil
}

// takeSample appends the sample to dst. It also returns the last line before
// the sample, and whether more of the file would add nothing.
func takeSample(dst []row, head []byte, skip int) (sample []row, skipped row, full bool) {
	var r row
	for filled := 0; r.end < len(head); {
		text, size := cutLine(head[r.end:])
		r = row{text, r.number + 1, r.end + size}
		if r.number <= skip || isSpace(text) {
			if len(dst) == 0 {
				skipped = r
			}
		} else if dst = append(dst, r); !onlySeparators(text) {
			filled++
		}
		if filled == sampleRows || len(dst) == sampleSeparated || r.end-skipped.end >= sampleBytes {
			return dst, skipped, true
		}
	}
	return dst, skipped, false
}

// settle finds the header and the columns, once the separator is known.
func (f *Form) settle(sample []row) error {
	header, err := f.findHeader(sample)
	if err != nil {
		return err
	}
	if header >= 0 {
		f.skipThrough(sample[:header+1])
	}
	body := sample[header+1:]

	first := slices.IndexFunc(body, f.isRecord)
	if header < 0 && first != 0 {
		f.Stray = bytes.Clone(body[0].text)
	}
	top := sample[max(header, 0)]
	if f.Separator != tab {
		f.Width = f.recordWidth(top, body)
	} else if first >= 0 && f.Options.KeyType == engines.Int {
		key, _ := f.cell(body[first].text, f.Key)
		f.Quoted = bytes.Contains(key, []byte(`"`))
	}
	return f.checkDefaults(top, body)
}

// recordWidth returns the fields in the first well-formed record, or failing that in top.
func (f *Form) recordWidth(top row, body []row) int {
	for _, r := range body {
		if width := f.width(r.text); width > 0 && f.isRecord(r) {
			return width
		}
	}
	return cmp.Or(f.width(top.text), f.Key+1)
}

// skipThrough passes over the title rows and the header, which is the last of top.
func (f *Form) skipThrough(top []row) {
	header, titles := top[len(top)-1], top[:len(top)-1]
	f.Start, f.Lines, f.Header = header.end, header.number, bytes.Clone(header.text)
	f.Notice = fmt.Sprintf("%s: skipped the header %s", f.Name, Show(header.text))
	if len(titles) > 0 {
		var shown []string
		for _, title := range titles {
			shown = append(shown, Show(title.text))
		}
		f.Notice += " and, above it, " + strings.Join(shown, ", ")
	}
}

// keyOf reads a sampled row's key as an integer. Quotes are allowed, since it
// is the first record that decides whether a tab file has them.
func (f *Form) keyOf(r row) (text []byte, is reading) {
	text, ok := f.cell(r.text, f.Key)
	if !ok {
		return nil, notNumber
	}
	text = bare(text)
	_, is = readInt(text, f.Options.Thousands)
	return text, is
}

// isRecord says whether r is plainly data, even if its key is of no use.
func (f *Form) isRecord(r row) bool {
	if f.Options.KeyType == engines.Text {
		_, ok := f.cell(r.text, f.Key)
		return ok
	}
	text, is := f.keyOf(r)
	return is.numeric() || is == missing && len(text) > 0
}

// bare strips spaces and one pair of quotes.
func bare(text []byte) []byte {
	text = bytes.TrimSpace(text)
	if n := len(text); n >= 2 && text[0] == '"' && text[n-1] == '"' {
		return bytes.TrimSpace(text[1 : n-1])
	}
	return text
}
