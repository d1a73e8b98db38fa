package layout

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/scan"
)

// An input is a file as the reader would have it. These tests cut it with
// encoding/csv, so that they test this package alone.
type input struct {
	form    *form.Form
	lines   []string
	records [][]string
}

// parse reads a tab file with no header if the first line has a tab, and else
// CSV with a header.
func parse(t testing.TB, name, text string) input {
	t.Helper()
	f := &form.Form{Name: name, Line: 1}
	text, f.BOM = strings.CutPrefix(text, "\ufeff")
	r := csv.NewReader(strings.NewReader(text))
	if first, _, _ := strings.Cut(text, "\n"); strings.Contains(first, "\t") {
		r.Comma, r.FieldsPerRecord, f.Separator = '\t', -1, scan.Tab
	} else if text != "" {
		f.Dialect = scan.Dialect{Separator: ",", Quoting: scan.CSV}
	}
	in := input{form: f}
	for {
		start := r.InputOffset()
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			return in
		} else if err != nil {
			t.Fatal(err)
		}
		line := strings.TrimSuffix(text[start:r.InputOffset()], "\n")
		if start == 0 && r.Comma == ',' {
			f.Header, f.Names, f.Width = []byte(line), record, len(record)
			continue
		}
		in.lines, in.records = append(in.lines, line), append(in.records, record)
		if len(f.Sample) < sampleRows {
			var fields [][]byte
			for _, field := range record {
				fields = append(fields, []byte(field))
			}
			f.Sample = append(f.Sample, fields)
		}
	}
}

const sampleRows = 100

// table stores the input in b, and locates the given columns.
func (in input) table(b *engines.Batch, columns []int) *rows.Table {
	b.Store(make([]byte, scan.LookBehind))
	table := &rows.Table{Columns: make([][]engines.Span, len(columns)), Clean: slices.Repeat([]bool{true}, len(columns))}
	for _, line := range in.lines {
		table.Rows = append(table.Rows, b.Store([]byte(line)))
	}
	for _, record := range in.records {
		for i, column := range columns {
			table.Columns[i] = append(table.Columns[i], b.Store([]byte(record[column])))
			table.Clean[i] = table.Clean[i] && !strings.ContainsAny(record[column], "\t\r\n\""+in.form.Separator)
		}
	}
	b.Store([]byte("\n"))
	return table
}

// run does a whole job in the plainest way. Notices and rows that are set aside
// come first in its result, each after a "#".
func run(t testing.TB, spec Spec, texts ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	spec.Notice = func(message string) { fmt.Fprintln(&out, "#", message) }
	if err := spec.Validate(); err != nil {
		return "", err
	}
	l := New(spec)
	var records []engines.Record
	for i, text := range texts {
		in := parse(t, string(rune('a'+i)), text)
		builder, err := l.Builder(in.form)
		if err != nil {
			return "", err
		}
		b := &engines.Batch{KeyType: l.Order().KeyType}
		table := in.table(b, builder.Columns())
		var stats rows.Stats
		bad := 0
		for from := 0; from < len(table.Rows); from++ {
			var fault *rows.Fault
			if from, fault = builder.Append(b, table, from, &stats); fault != nil && fault.Fatal {
				return "", errors.New(fault.Cause)
			} else if fault != nil {
				fmt.Fprintf(&out, "# record %d: %s\n", from+1, fault.Cause)
				bad++
			}
		}
		if b.Len()+stats.Dropped+bad != len(table.Rows) {
			t.Fatalf("%d rows gave %d records, %d dropped and %d bad", len(table.Rows), b.Len(), stats.Dropped, bad)
		}
		records = slices.AppendSeq(records, b.Records())
	}
	slices.SortStableFunc(records, l.Order().Compare)
	if spec.totals() {
		records = totals(t, l, records)
	}
	if l.NeedsFinish() {
		reduced, finished := engines.Batch{KeyType: l.Order().KeyType}, engines.Batch{}
		reduced.Append(records...)
		l.Finish(&finished, &reduced)
		if records = slices.Collect(finished.Records()); spec.Rank {
			slices.SortStableFunc(records, l.RankOrder().Compare)
		}
	}
	out.Write(l.Header())
	for i, r := range records {
		if i > 0 && !l.SamePer(records[i-1], r) {
			out.WriteString("--\n")
		}
		if l.Pairs() && l.Order().KeyType == engines.Int {
			fmt.Fprint(&out, r.Int, "\t")
		} else if l.Pairs() {
			fmt.Fprintf(&out, "%s\t", r.Text)
		}
		fmt.Fprintf(&out, "%s\n", r.Value)
	}
	return out.String(), nil
}

func totals(t testing.TB, l *Layout, sorted []engines.Record) (reduced []engines.Record) {
	for len(sorted) > 0 {
		first := sorted[0]
		var sum keys.Sum
		for ; len(sorted) > 0 && l.Order().Compare(first, sorted[0]) == 0; sorted = sorted[1:] {
			term, _, _ := strings.Cut(string(sorted[0].Value), "\t")
			if l.spec.Reduce == Count {
				term = "1"
			}
			if err := sum.Add([]byte(term)); err != nil {
				t.Fatal(err)
			}
		}
		total, err := sum.AppendTotal(nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, label, ok := strings.Cut(string(first.Value), "\t"); ok {
			total = append(total, "\t"+label...)
		}
		first.Value = total
		reduced = append(reduced, first)
	}
	return reduced
}
