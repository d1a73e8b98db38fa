package keys

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/scan"
)

// stripOf lays out columns of equal length as the parser would.
func stripOf(columns ...[]string) (*Strip, [][]engines.Span) {
	b := engines.Batch{Data: bytes.Repeat([]byte{'7'}, scan.LookBehind)}
	spans := make([][]engines.Span, len(columns))
	for i, column := range columns {
		for _, field := range column {
			spans[i] = append(spans[i], b.Store([]byte(field)))
			b.Store([]byte("-"))
		}
	}
	s := new(Strip)
	s.Reset(b.Data, len(columns[0]))
	return s, spans
}

func sampleOf(fields ...string) (sample [][]byte) {
	for _, field := range fields {
		sample = append(sample, []byte(field))
	}
	return sample
}

// settled returns a key column called "k" that has seen a sample.
func settled(t testing.TB, typeName string, options Options, sample ...string) *Column {
	t.Helper()
	c := &Column{Key: Key{Column: "k", Type: typeName}, Role: RoleKey, Options: options}
	if err := c.Settle(sampleOf(sample...)); err != nil {
		t.Fatal(err)
	}
	return c
}

// recordsOf returns the engine's keys for good rows, with each row's number as its value.
func recordsOf(t testing.TB, tuple *Tuple, columns ...[]string) []engines.Record {
	t.Helper()
	s, spans := stripOf(columns...)
	records := make([]engines.Record, s.Len)
	if tuple.Order.KeyType == engines.Int {
		ints := make([]int64, s.Len)
		tuple.ReadInts(s, ints, spans[0])
		for i, n := range ints {
			records[i].Int = n
		}
	} else {
		for i, key := range tuple.ReadTexts(s, spans)[:s.Len] {
			records[i].Text = s.Bytes(key)
		}
	}
	if s.Cause != "" {
		t.Fatalf("row %d: %s", s.Len, s.Cause)
	}
	for i := range records {
		records[i].Value = strconv.AppendInt(nil, int64(i), 10)
	}
	return records
}

// refusal returns the strip that is left after c has read one field.
func refusal(c *Column, field string) *Strip {
	s, spans := stripOf([]string{field})
	if c.Role == RoleSum {
		c.Terms(s, spans[0])
	} else {
		NewTuple([]*Column{c, c}).parts[0].encode(s, spans[0])
	}
	return s
}

// wantRising checks that the fields of a group are equal, and that groups rise.
func wantRising(t *testing.T, c *Column, groups ...[]string) {
	t.Helper()
	var fields []string
	var ranks []int
	for rank, group := range groups {
		for _, field := range group {
			fields, ranks = append(fields, field), append(ranks, rank)
		}
	}
	tuple := NewTuple([]*Column{c})
	records := recordsOf(t, tuple, fields)
	for i := 1; i < len(records); i++ {
		if got, want := tuple.Order.Compare(records[i-1], records[i]), ranks[i-1]-ranks[i]; got != want {
			t.Errorf("%q against %q: got %d, want %d", fields[i-1], fields[i], got, want)
		}
	}
}
