// Package form decides a file's form from its first rows: its separator,
// quoting, title rows and header. It knows no key.
package form

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
)

// A Form is all that is needed to parse any run of a file's rows. It does not
// change once it is decided, and all but Sample survives encoding/json.
type Form struct {
	Name string // of the file
	scan.Dialect
	BOM bool // the file starts with a byte-order mark

	Header []byte   // the header row without its line end; nil if there is none
	Names  []string // the header's names, trimmed, without empty ones at the end
	Line   int64    // of the header, or else of the first row; from 1

	// RowNames says that each row starts with a field that the header leaves
	// out, as R writes them. Columns are counted from the field after it.
	RowNames bool

	// Width is the number of columns in a record. It is 0 in a tab file with no
	// header, whose rows may have any number, as in Hadoop.
	Width int

	// Sample holds the fields of the first records that fit the form, without
	// their quotes. It is empty if the file has no records.
	Sample [][][]byte `json:"-"`
}

// Empty says whether the file has no header and no row.
func (f *Form) Empty() bool { return f.Separator == "" }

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
