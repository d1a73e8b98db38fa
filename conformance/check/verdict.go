package check

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
)

const verdictVersion = 1

// A Property is something that a right output has, named as it is when broken.
type Property string

const (
	Format      Property = "format" // a line that the job could not have written
	Order       Property = "order"
	LostRows    Property = "lost rows"
	ExtraRows   Property = "extra rows"
	ChangedRows Property = "changed rows"
	TieOrder    Property = "tie order"
	Partition   Property = "partition" // a row in the wrong part, or the wrong number of parts
)

// A Verdict says whether an output is right, and if not, how and where it is wrong.
type Verdict struct {
	Version int  `json:"version"` // of these fields
	OK      bool `json:"ok"`

	Property Property `json:"property,omitempty"`
	File     string   `json:"file,omitempty"`
	Line     int64    `json:"line,omitempty"` // from 1; 0 if the fault is in no one line
	Detail   string   `json:"detail,omitempty"`

	InputRows  int64 `json:"input_rows"`
	OutputRows int64 `json:"output_rows"` // 0 if a fault stopped the count
	Passes     int   `json:"passes"`      // over the inputs
}

// String gives the verdict in one line.
func (v Verdict) String() string {
	switch {
	case v.OK:
		return "ok: " + countRows(v.OutputRows)
	case v.Line == 0:
		return fmt.Sprintf("%s: %s: %s", v.File, v.Property, v.Detail)
	}
	return fmt.Sprintf("%s:%d: %s: %s", v.File, v.Line, v.Property, v.Detail)
}

// A fault is a broken property. It travels as an error, which stops a pass.
type fault struct {
	property Property
	row      int64 // of the whole output, from 0, without the header; or as below
	part     int   // needed only for a row past a part's end
	detail   string
}

const (
	headerRow = -1
	noRow     = -2
	anyPart   = -1
)

func faultf(p Property, row int64, format string, args ...any) *fault {
	return &fault{p, row, anyPart, fmt.Sprintf(format, args...)}
}

func (f *fault) Error() string { return fmt.Sprintf("%s: %s", f.property, f.detail) }

func (c *checker) verdictOf(f *fault) Verdict {
	v := Verdict{Property: f.property, File: c.output, Detail: f.detail}
	if f.row == noRow {
		return v
	}
	part := f.part
	if part == anyPart {
		after, _ := slices.BinarySearch(c.partStarts, f.row+1)
		part = max(after-1, 0)
	}
	v.File, v.Line = c.parts[part].Name, f.row-c.partStarts[part]+1
	if part == 0 && c.header != nil {
		v.Line++
	}
	return v
}

func countRows(n int64) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprintf("%d rows", n)
}

func (c *checker) showKey(r engines.Record) string {
	if c.order.KeyType == engines.Int {
		return strconv.FormatInt(r.Int, 10)
	}
	return rows.Show(r.Text)
}

func (c *checker) showRow(r engines.Record) string {
	return rows.Show(bytes.TrimSuffix(c.job.AppendRow(nil, r), []byte("\n")))
}
