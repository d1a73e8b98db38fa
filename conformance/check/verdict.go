package check

import "fmt"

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

// A place is a line of the output, or with line 0 a whole file or folder.
type place struct {
	file string
	line int64
}

// A fault is a broken property. It travels as an error, which stops the check.
type fault struct {
	place
	property Property
	detail   string
}

func (p place) faultf(property Property, format string, args ...any) *fault {
	return &fault{p, property, fmt.Sprintf(format, args...)}
}

func (f *fault) Error() string { return fmt.Sprintf("%s: %s", f.property, f.detail) }

func countRows(n int64) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprintf("%d rows", n)
}
