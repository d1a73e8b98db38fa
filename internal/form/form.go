// Package form decides a file's form from its first rows: its separator,
// quoting, title rows and header. It knows no key.
//
// [Detect] reads the same rows by each dialect that could apply (sample.go),
// looks for a header in each of those readings (header.go), and takes the one
// that fits (choose.go). If that leaves a doubt, it names the option that
// settles it.
package form

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
)

// A Form is all that is needed to parse any run of a file's rows. It does not
// change once it is decided, and all but Sample and Skipped survives encoding/json.
type Form struct {
	Name string // of the file
	scan.Dialect
	QuotesGiven bool // the user chose the quoting, so no row can cast doubt on it
	Multiline   bool // a sampled row has a line end within a field
	BOM         bool // the file starts with a byte-order mark

	Header []byte   // the header row without its line end; nil if there is none
	Names  []string `json:"-"` // the header's names, trimmed, without empty ones at the end
	Line   int64    // of the header, or else of the first row; from 1

	// RowNames says that each row starts with a field that the header leaves
	// out, as R writes them. Columns are counted from the field after it.
	RowNames bool

	// Width is the number of columns in a record. It is 0 in a tab file with no
	// header, whose rows may have any number, as in Hadoop.
	Width int

	// These count a row's name too. Only a tab file's rows may differ from Fields.
	Fields     int // in a usual row
	MostFilled int // after which a row's fields must be blank; 0 for no limit

	// Stray is the first row of a file with no header, if it may not be a record.
	Stray []byte

	// Verbatim makes a record of every row, whatever its width, even a blank
	// one. It is for reading a job's output, and Detect never sets it.
	Verbatim bool

	Start int64 // bytes above the first row to parse
	Lines int64 // physical lines in those bytes

	// Skipped has the first of those rows that are not blank, as they are shown
	// in a message, and SkippedRows counts them all. The header is not among them.
	Skipped     []string `json:"-"`
	SkippedRows int64

	// Sample holds the fields of the first records that fit the form, without
	// their quotes, and cut short if they are long.
	Sample [][][]byte `json:"-"`
}

// UnmarshalJSON reads the names from the header again. They may be in any
// encoding, which a JSON string would not keep.
func (f *Form) UnmarshalJSON(data []byte) error {
	type fields Form
	err := json.Unmarshal(data, (*fields)(f))
	if err == nil && f.Header != nil && !f.Empty() {
		header, _ := readRow(nil, f.Dialect, f.Header, "")
		f.Names = header.names()
	}
	return err
}

// Empty says whether the file has no header and no row.
func (f *Form) Empty() bool { return f.Separator == "" }

// Overfilled says whether a row has a filled field past the header's last name.
func (f *Form) Overfilled(filled int) bool { return filled > f.MostFilled && f.MostFilled > 0 }

// Allows says whether a row may have so many fields.
func (f *Form) Allows(fields int) bool {
	return fields == f.Fields || f.Separator == scan.Tab || f.Verbatim
}

// IsHeader says whether row is the header again, as where files were joined.
func (f *Form) IsHeader(row []byte) bool {
	return f.Header != nil && sameHeader(row, f.Header)
}

func sameHeader(row, header []byte) bool {
	const bom = "\ufeff"
	return string(row) == string(header) ||
		len(row) > len(bom) && string(row[:len(bom)]) == bom && string(row[len(bom):]) == string(header)
}

// Column returns the place, from 0, of the column with the given name in any
// letter case. The error lists the columns.
func (f *Form) Column(name string) (int, error) {
	i := indexFold(f.Names, strings.TrimSpace(name))
	switch {
	case i < 0:
		return 0, fmt.Errorf("no column is named %q; the columns are %s", name, f.ListColumns())
	case indexFold(f.Names[i+1:], f.Names[i]) >= 0:
		return 0, fmt.Errorf("two columns are named %q, so give a number; the columns are %s", name, f.ListColumns())
	}
	return i, nil
}

// Has says whether a column has the given name in any letter case.
func (f *Form) Has(name string) bool { return indexFold(f.Names, strings.TrimSpace(name)) >= 0 }

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// ListColumns numbers the header's names for a message, or else the first record's fields.
func (f *Form) ListColumns() string {
	const mostListed = 20
	names := f.Names
	if names == nil && len(f.Sample) > 0 {
		for _, field := range f.Sample[0] {
			names = append(names, string(field))
		}
	}
	var list []string
	for i, name := range names[:min(len(names), mostListed)] {
		list = append(list, fmt.Sprintf("%d %s", i+1, message.Show([]byte(name))))
	}
	if len(names) > mostListed {
		list = append(list, "...")
	}
	return strings.Join(list, ", ")
}
