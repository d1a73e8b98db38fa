package output

import (
	"strconv"

	"github.com/onesort/onesort/engines"
)

var newline = []byte{'\n'}

// A Format turns records into rows: the key, Separator and the value. If
// Separator is nil, each value is a whole row already.
type Format struct{ Separator []byte }

// fields returns the parts of the row of b's record i. An int key is written in digits.
func (f Format) fields(b *engines.Batch, i int, digits []byte) [4][]byte {
	r := b.Record(i)
	switch {
	case f.Separator == nil:
		return [4][]byte{r.Value, newline}
	case b.KeyType == engines.Int:
		r.Text = strconv.AppendInt(digits, r.Int, 10)
	}
	return [4][]byte{r.Text, f.Separator, r.Value, newline}
}
