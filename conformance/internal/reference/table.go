package reference

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A Table is what a job's inputs mean.
type Table struct {
	BOM     bool    // the first input starts with a byte-order mark
	Header  *Record // nil if there is none
	Records []Record
}

// A Record is a row of input.
type Record struct {
	Text   string // as it was written, without its line end
	Fields []string
}

// A Form says how to read a file. The reference is told it, and guesses nothing.
type Form struct {
	Comma  rune // the separator of RFC 4180 text, or 0 for lines of fields between tabs
	Header bool
}

// Read returns the table in some files, each of which has the header if any has.
func (f Form) Read(files ...string) (t Table, err error) {
	for i, text := range files {
		text, bom := strings.CutPrefix(text, "\ufeff")
		records, err := f.records(text)
		if err != nil {
			return t, err
		}
		if f.Header && len(records) > 0 {
			if t.Header == nil {
				t.Header = &records[0]
			}
			records = records[1:]
		}
		t.BOM, t.Records = t.BOM || bom && i == 0, append(t.Records, records...)
	}
	return t, nil
}

func (f Form) records(text string) (records []Record, err error) {
	if f.Comma == 0 {
		for line := range strings.Lines(text) {
			line = strings.TrimSuffix(line, "\n")
			records = append(records, Record{line, strings.Split(line, "\t")})
		}
		return records, nil
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = f.Comma
	for {
		start := r.InputOffset()
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		records = append(records, Record{strings.Trim(text[start:r.InputOffset()], "\r\n"), fields})
	}
}

// named returns the column that has a name, or -1.
func (t Table) named(name string) int {
	if t.Header == nil {
		return -1
	}
	return slices.IndexFunc(t.Header.Fields, func(field string) bool { return strings.EqualFold(field, name) })
}

// column returns the place of a column given by its number or name.
func (t Table) column(name string) (int, error) {
	if n, err := strconv.Atoi(name); err == nil {
		return n - 1, nil
	}
	if column := t.named(name); column >= 0 {
		return column, nil
	}
	return 0, fmt.Errorf("no column is called %q", name)
}

func (t Table) width() int {
	switch {
	case t.Header != nil:
		return len(t.Header.Fields)
	case len(t.Records) > 0:
		return len(t.Records[0].Fields)
	}
	return 0
}

func (r Record) field(column int) (string, error) {
	switch {
	case column == wholeRow:
		return r.Text, nil
	case column == none || column >= len(r.Fields):
		return "", errors.New("a column is missing")
	}
	return r.Fields[column], nil
}
