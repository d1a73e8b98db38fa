package engines

import (
	"bytes"
	"cmp"
	"iter"
)

// KeyType says what a record's key is.
type KeyType uint8

const (
	Int  KeyType = iota // an int64, ordered by value
	Text                // bytes, ordered as unsigned numbers
)

// String returns "int" or "text".
func (t KeyType) String() string {
	if t == Text {
		return "text"
	}
	return "int"
}

// A Record is a key, which is Int or Text, and a value.
type Record struct {
	Int   int64
	Text  []byte
	Value []byte
}

// Clone returns a copy of r that shares no bytes with it.
func (r Record) Clone() Record {
	return Record{r.Int, bytes.Clone(r.Text), bytes.Clone(r.Value)}
}

// Order is the order of a sort's output.
type Order struct {
	KeyType KeyType
	Reverse bool // largest key first; equal keys still keep input order
}

// Compare is negative if a's key comes before b's, positive if it comes
// after, and zero if the keys are equal.
func (o Order) Compare(a, b Record) int {
	if o.Reverse {
		a, b = b, a
	}
	if o.KeyType == Text {
		return bytes.Compare(a.Text, b.Text)
	}
	return cmp.Compare(a.Int, b.Int)
}

// A Span locates bytes in a batch: Data[Start:End].
type Span struct{ Start, End uint32 }

// Len returns the number of bytes in s.
func (s Span) Len() int { return int(s.End - s.Start) }

// A Batch holds records in columns, with no pointer per record. Spans may lie
// anywhere in Data, which holds less than 4 GiB; a few megabytes is usual.
type Batch struct {
	KeyType KeyType
	Ints    []int64 // the keys, if KeyType is Int
	Texts   []Span  // the keys, if KeyType is Text
	Values  []Span
	Data    []byte
}

// Len returns the number of records in b.
func (b *Batch) Len() int { return len(b.Values) }

// Bytes returns the part of b.Data that s locates.
func (b *Batch) Bytes(s Span) []byte { return b.Data[s.Start:s.End:s.End] }

// Record returns record i, whose bytes are b's own.
func (b *Batch) Record(i int) Record {
	if b.KeyType == Text {
		return Record{Text: b.Bytes(b.Texts[i]), Value: b.Bytes(b.Values[i])}
	}
	return Record{Int: b.Ints[i], Value: b.Bytes(b.Values[i])}
}

// Records yields every record of b, as [Batch.Record] returns it.
func (b *Batch) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for i := range b.Len() {
			if !yield(b.Record(i)) {
				return
			}
		}
	}
}

// Append adds copies of records to b.
func (b *Batch) Append(records ...Record) {
	for _, r := range records {
		if b.KeyType == Text {
			b.Texts = append(b.Texts, b.Store(r.Text))
		} else {
			b.Ints = append(b.Ints, r.Int)
		}
		b.Values = append(b.Values, b.Store(r.Value))
	}
}

// Store copies p to the end of b.Data and returns where it lies.
func (b *Batch) Store(p []byte) Span {
	start := len(b.Data)
	b.Data = append(b.Data, p...)
	return Span{uint32(start), uint32(len(b.Data))}
}

// Slice returns records from to to-1 as a batch that shares b's memory.
func (b *Batch) Slice(from, to int) Batch {
	s := Batch{KeyType: b.KeyType, Values: b.Values[from:to], Data: b.Data}
	if b.KeyType == Text {
		s.Texts = b.Texts[from:to]
	} else {
		s.Ints = b.Ints[from:to]
	}
	return s
}

// Reset empties b for keys of type t, and keeps its memory for reuse.
func (b *Batch) Reset(t KeyType) {
	*b = Batch{t, b.Ints[:0], b.Texts[:0], b.Values[:0], b.Data[:0]}
}
