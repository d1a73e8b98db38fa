// Package keys is the only place that knows a key's type. It finds the type of
// a column from a sample, reads the column's fields, and turns a row's keys into
// the one int64 or byte string that an engine sorts.
//
// A single int or text key goes to the engine as it is. Any other key becomes a
// code: bytes that compare as the key does. No code is a prefix of another, so
// the codes of several keys can be joined, and inverting a code's bits turns its
// order round. FoundationDB's tuples and SQLite4's keys work in the same way.
package keys

import (
	"slices"
	"strings"

	"github.com/onesort/onesort/engines"
)

// The names of the types.
const (
	Int    = "int"
	Number = "number"
	Time   = "time"
	Text   = "text"
)

// types lists every type, in the order in which a sample is tried against them.
var types = []*keyType{&intType, &numberType, &timeType, &textType}

// A keyType is one way to read and order fields.
type keyType struct {
	name string
	noun string // for messages: "an integer"

	// learn, if not nil, notes in c what a sample says of the column's notation.
	learn func(c *Column, sample [][]byte)

	// encode appends the code of one field to dst, or says why it has none. The
	// first byte of a code is never 0x00 or 0xff: those stand for missing keys.
	encode func(c *Column, dst, field []byte) ([]byte, problem)

	// encodeAll, if not nil, is a faster way to encode a column of a strip.
	encodeAll func(c *Column, s *Strip, fields, codes []engines.Span)

	// size returns the length of the code that key starts with. Each byte of the
	// code was XORed with flip.
	size func(key []byte, flip byte) int

	// decode appends the text of a code. It is nil if the type is written as it
	// was read, which a code does not record.
	decode func(dst, code []byte, flip byte) []byte

	// hasZero says that "0" is a value, which can stand for a missing one.
	hasZero bool
}

func typeNamed(name string) *keyType {
	if i := slices.IndexFunc(types, func(t *keyType) bool { return t.name == name }); i >= 0 {
		return types[i]
	}
	return nil
}

// TypeNames returns the name of each type.
func TypeNames() []string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.name
	}
	return names
}

// A Key is one way to understand COL[:TYPE][:desc].
type Key struct {
	Column string // a name or a number
	Type   string // "" if none is stated
	Desc   bool
}

// Parse returns each way to understand text, with the longest column name
// first, because a header may itself have a name such as "price:desc".
func Parse(text string) []Key {
	key := Key{Column: text}
	all := []Key{key}
	if column, suffix := cutSuffix(key.Column); suffix == "desc" || suffix == "asc" {
		key.Column, key.Desc = column, suffix == "desc"
		all = append(all, key)
	}
	if column, suffix := cutSuffix(key.Column); typeNamed(suffix) != nil {
		key.Column, key.Type = column, suffix
		all = append(all, key)
	}
	return all
}

func cutSuffix(text string) (column, suffix string) {
	if i := strings.LastIndexByte(text, ':'); i > 0 {
		return text[:i], strings.ToLower(text[i+1:])
	}
	return text, ""
}
