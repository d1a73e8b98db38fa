package job

import (
	"cmp"
	"strconv"

	"github.com/onesort/onesort/engines"
)

var newline = []byte{'\n'}

// A rowFormat turns records into output rows.
type rowFormat struct {
	keyType   engines.KeyType
	valueOnly bool
	separator []byte
}

func (j Job) rowFormat() rowFormat {
	return rowFormat{j.KeyType, j.KeepLine, []byte(cmp.Or(j.OutputSeparator, "\t"))}
}

// AppendRow appends to dst the output row of r, with its line end.
func (j Job) AppendRow(dst []byte, r engines.Record) []byte {
	var digits [maxIntSize]byte
	for _, field := range j.rowFormat().fields(r, digits[:0]) {
		dst = append(dst, field...)
	}
	return dst
}

// fields returns the parts of r's row. An int key is written in digits.
func (f rowFormat) fields(r engines.Record, digits []byte) [4][]byte {
	switch {
	case f.valueOnly:
		return [4][]byte{r.Value, newline}
	case f.keyType == engines.Int:
		r.Text = strconv.AppendInt(digits, r.Int, 10)
	}
	return [4][]byte{r.Text, f.separator, r.Value, newline}
}
