// Package rows cuts text into rows and fields by a file's form. It knows no key.
package rows

import (
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
)

// A Table holds some rows of a batch's Data in columns. The rows themselves
// stay untouched: a field whose escapes are undone is appended to Data.
//
// Every span, even an empty one, starts at least scan.LookBehind bytes into
// Data and before its end, so that scan.Ints can read any column.
type Table struct {
	Rows    []engines.Span   // whole rows, without line ends
	Columns [][]engines.Span // one for each of Builder.Columns, without quotes

	// Clean says of each column that no field in it holds a tab, a line end, a
	// quote or the form's separator. If it is false, one may.
	Clean []bool
}

// A Builder makes records of rows. All goroutines share it.
type Builder interface {
	// Columns returns the columns that records are made of, from 0. A row that
	// lacks one is a bad row.
	Columns() []int

	// Lacks returns the cause for a row that has only so many columns.
	Lacks(row []byte, columns int) string

	// Append adds a record to b for each row of t, starting at from. It stops
	// at the first bad row, and returns its place and its fault; or else
	// len(t.Rows) and nil. It is given no blank or misshapen row, and no header.
	// It may append to b.Data, but not change what is there, or t.
	Append(b *engines.Batch, t *Table, from int, stats *Stats) (next int, fault *Fault)
}

// A Fault is the reason why a row is bad.
type Fault struct {
	Cause string // with the field, and the option that would help
	Fatal bool   // the row may not be set aside
}

// Stats count what one call of [Parser.Parse] saw.
type Stats struct {
	// A Builder counts these.
	Missing int // rows with a missing number, which were dropped or given a zero
	Dropped int // rows that gave neither a record nor a fault; see [Stats.Drop]

	// The parser counts these.
	Lines int // physical lines
	Rows  int // of every kind
	Blank int
	Bad   int

	FirstDropped []engines.Span // as many as a user is shown
}

// Drop counts a row that is skipped on purpose.
func (s *Stats) Drop(row engines.Span) {
	if s.Dropped++; len(s.FirstDropped) < form.ShownRows {
		s.FirstDropped = append(s.FirstDropped, row)
	}
}
