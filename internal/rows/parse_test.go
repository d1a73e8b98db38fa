package rows

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/scan"
)

// A recorder is a builder that writes down what it is given, and checks what a Table promises.
type recorder struct {
	t         testing.TB
	columns   []int
	separator string
	rows      []string
}

func (r *recorder) Columns() []int               { return r.columns }
func (r *recorder) Lacks(_ []byte, n int) string { return fmt.Sprintf("only %d columns", n) }

func (r *recorder) Append(b *engines.Batch, t *Table, from int, stats *Stats) (int, *Fault) {
	for i := from; i < len(t.Rows); i++ {
		row := string(b.Bytes(t.Rows[i]))
		if strings.HasSuffix(row, "!") {
			return i, &Fault{Cause: "refused"}
		}
		for c, column := range t.Columns {
			field := b.Bytes(column[i])
			if start := int(column[i].Start); start < scan.LookBehind || start >= len(b.Data) {
				r.t.Fatalf("a field of %q starts at %d of %d bytes", row, start, len(b.Data))
			}
			if t.Clean[c] && bytes.ContainsAny(field, "\t\r\n\""+r.separator) {
				r.t.Fatalf("%q is said to be clean", field)
			}
			row += fmt.Sprintf(" [%s]", field)
		}
		b.Values, r.rows = append(b.Values, t.Rows[i]), append(r.rows, row)
	}
	b.Data = slices.Clip(b.Data) // as if appending had used up the slack
	return len(t.Rows), nil
}

func batchOf(text string) *engines.Batch {
	return &engines.Batch{Data: append(make([]byte, scan.LookBehind), text...)}
}

// parse returns the rows that text gives, good and bad, in order.
func parse(t testing.TB, p *Parser, f *form.Form, columns []int, text string) ([]string, Stats) {
	r, b := &recorder{t: t, columns: columns, separator: f.Separator}, batchOf(text)
	stats := p.Parse(f, r, b, scan.LookBehind, len(b.Data), func(bad BadRow) bool {
		r.rows = append(r.rows, fmt.Sprintf("%d: %q %s %v", bad.Line, bad.Raw, bad.Cause, bad.Fatal))
		return true
	})
	if !bytes.HasPrefix(b.Data[scan.LookBehind:], []byte(text)) {
		t.Fatal("the text was changed")
	}
	if stats.Rows != b.Len()+stats.Bad+stats.Blank {
		t.Fatalf("%+v, but %d records", stats, b.Len())
	}
	return r.rows, stats
}

func TestRowsAndStats(t *testing.T) {
	f := &form.Form{Dialect: scan.Dialect{Separator: ",", Quoting: scan.CSV}, Fields: 2}
	got, stats := parse(t, new(Parser), f, []int{1, 0}, "a,1\r\n\n\"b\"\"\n\",\"\"\n \"\" ,\nc,2!\nd\n\"e,4\n")
	want := []string{
		"a,1 [1] [a]",
		"\"b\"\"\n\",\"\" [] [b\"\n]",
		`5: "c,2!" refused false`,
		`6: "d" only 1 columns false`,
		`7: "\"e,4\n" a quote in "\"e,4\n" is never closed (see --quotes) true`,
	}
	if diff := cmp.Diff([]any{want, Stats{Lines: 9, Rows: 7, Blank: 2, Bad: 3}}, []any{got, stats}); diff != "" {
		t.Error(diff)
	}
}

func TestVerbatimKeepsEveryRow(t *testing.T) {
	f := &form.Form{Dialect: scan.Dialect{Separator: scan.Tab}, Verbatim: true}
	if got, _ := parse(t, new(Parser), f, nil, "a\n\n\t\n\"b\tc\"\t1\n"); !slices.Equal(got, []string{"a", "", "\t", "\"b\tc\"\t1"}) {
		t.Errorf("got %q", got)
	}
}

// comparePaths checks that the quick path gives just what the careful one does,
// under a form that is made of the bits of choice.
func comparePaths(t *testing.T, text string, choice uint32) {
	pick := func(n uint32) int {
		picked := choice % n
		choice /= n
		return int(picked)
	}
	f := &form.Form{
		Dialect: scan.Dialect{Separator: []string{",", scan.Tab, scan.Spaces}[pick(3)], Quoting: scan.Quoting(pick(4))},
		Fields:  1 + pick(3), MostFilled: pick(4), QuotesGiven: pick(4) == 0, RowNames: pick(8) == 0, Verbatim: pick(8) == 0,
	}
	text = strings.ReplaceAll(text, ",", f.Separator)
	if pick(2) == 0 {
		f.Header = []byte("a" + f.Separator + []string{"1", "a longer name"}[pick(2)])
	}
	columns := [][]int{{1, 0}, {0}, {2, 2}, nil}[pick(4)]
	want, wantStats := parse(t, &Parser{onlyCarefully: true}, f, columns, text)
	got, stats := parse(t, new(Parser), f, columns, text)
	if !slices.Equal(got, want) || !cmp.Equal(stats, wantStats) {
		t.Fatalf("%+v, columns %v, in %.300q:\n%s", f, columns, text, cmp.Diff([]any{want, wantStats}, []any{got, stats}))
	}
}

func TestQuickPathAgreesWithCarefulPath(t *testing.T) {
	usual := []string{"a,1\n", "bcd,22\r\n", "\"e\",\"3\"\n", "f,4,x\n", "\"g,\"\"\n\",5\n"}
	odd := []string{",", "\n", "\r", "\r\n", `"`, `""`, `\`, " ", "\t", "!", "\ufeff", "a,a longer name\n", strings.Repeat("x", 61), strings.Repeat("y", 9000)}
	random := rand.New(rand.NewPCG(3, 4))
	for range 700 {
		var text strings.Builder
		rows, rarity := usual[random.IntN(len(usual)):], 1<<random.IntN(10)
		for rows = rows[:1+random.IntN(len(rows))]; random.IntN(300) > 0; text.WriteString(rows[random.IntN(len(rows))]) {
			for random.IntN(1+rarity) == 0 {
				text.WriteString(odd[random.IntN(len(odd)-min(random.IntN(9), 1))])
			}
		}
		comparePaths(t, text.String(), random.Uint32())
	}
}

func FuzzQuickPath(f *testing.F) {
	f.Add("a,1\n\"b,\"\"\r\n\",2\r\n,\n", uint32(15), uint16(1))
	f.Add("a,1\nb\\,c,2\n\"d\\\"\",3\ra,1,\n", uint32(21), uint16(400))
	f.Fuzz(func(t *testing.T, text string, choice uint32, copies uint16) {
		comparePaths(t, strings.Repeat(text, 1+int(copies)%(1+10_000/(len(text)+1))), choice)
	})
}
