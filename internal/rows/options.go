// Package rows turns the lines of a text file into records: it decides a
// file's form from its first lines, then parses any run of whole lines by it.
package rows

import "github.com/onesort/onesort/engines"

// Options are what the user has said about the input. The zero value finds
// out everything.
type Options struct {
	Key, Value string // a column's number from 1, or its header name
	KeyType    engines.KeyType
	Values     ValueKind
	Separator  string
	Header     *bool
	Skip       int
	Thousands  string // the digit-group separator, or "none"
	Missing    Missing
}

// ValueKind says what a record's value is made of.
type ValueKind uint8

const (
	ValueBytes ValueKind = iota // the value column, untouched
	ValueLine                   // the whole line, without its end
	ValueNone                   // nothing; the file needs no value column
	ValueInt                    // the value column, read like an int key and given as -?[0-9]+
)

// Missing says what becomes of a row whose int is empty, NULL or the like.
type Missing uint8

const (
	MissingError Missing = iota
	MissingSkip
	MissingZero
)
