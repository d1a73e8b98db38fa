// Package scan holds the reader's inner loops.
package scan

import "github.com/onesort/onesort/engines"

const (
	// Slack is the capacity that a text must have beyond its length, so that
	// the kernels can load whole blocks at its end.
	Slack = 64

	// BlockBytes is how many bytes are classified at a time, one bit each.
	BlockBytes = 64
)

// Ints reads fields into dst up to the first that is not a plain integer: a
// minus sign or none, and then 1 to 19 digits, within int64. It returns how many
// it read. dst is at least as long as fields. Every field ends at least
// [LookBehind] bytes into data, and starts before the end of data.
func Ints(dst []int64, data []byte, fields []engines.Span) int { return readInts(dst, data, fields) }
