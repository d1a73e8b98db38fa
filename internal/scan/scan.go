// Package scan cuts delimited text into rows and fields.
//
// A [Scanner] defines the grammar, and reads any row a byte at a time. A [Strip]
// reads ordinary rows many times faster with vector instructions, and leaves
// the others to a Scanner. [Dialect.WholeRows] finds where text can be cut
// between rows without reading all of it.
package scan

import "github.com/onesort/onesort/engines"

const (
	// Slack is the capacity that a text must have beyond its length, so that
	// the kernels can load whole blocks at its end.
	Slack = 64

	blockBytes = 64 // compared at a time, which gives one word of bits
	listSlack  = 16 // entries that a kernel may write past the end of a list
)

// Ints reads fields into dst up to the first that is not a plain integer: a
// minus sign or none, and then 1 to 19 digits, within int64. It returns how many
// it read. dst is at least as long as fields. Every field ends at least
// [LookBehind] bytes into data, and starts before the end of data.
func Ints(dst []int64, data []byte, fields []engines.Span) int { return readInts(dst, data, fields) }
