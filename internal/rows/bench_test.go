package rows

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/scan"
)

// lastAndFirst makes an int key of a row's last column, and a value of its first.
type lastAndFirst []int

func (c lastAndFirst) Columns() []int         { return c }
func (lastAndFirst) Lacks([]byte, int) string { return "too short" }

func (lastAndFirst) Append(b *engines.Batch, t *Table, from int, _ *Stats) (int, *Fault) {
	keys, n := t.Columns[0][from:], len(b.Ints)
	b.Ints = slices.Grow(b.Ints, len(keys))[:n+len(keys)]
	if read := scan.Ints(b.Ints[n:], b.Data, keys); read < len(keys) {
		return from + read, &Fault{Cause: "no integer"}
	}
	b.Values = append(b.Values, t.Columns[1][from:]...)
	return len(t.Rows), nil
}

func BenchmarkParse(b *testing.B) {
	for _, file := range []struct {
		name, separator, header string
		formats                 []string // of an id and a count
	}{
		{"tab", "\t", "", []string{"%d\t%d\n"}},
		{"header", ",", "goods_id,clicks", []string{"%d,%d\r\n"}},
		{"long-ids", "\t", "", []string{"warehouse-7/garden/furniture/%d\t%d\n"}},
		{"ragged", "\t", "", []string{"%d\t%d\n", "%d\t%d\tred\n"}},
		{"spaces", " ", "", []string{"%d %d\n"}},
		{"aligned", " ", "", []string{"%d %5d\n"}},
		{"quoted", ",", "", []string{"\"%d\",\"%d\"\n"}},
		{"catalog", ",", "title,id,brand,price,clicks", []string{
			"Garden chair in green,%d,Acme,19.99,%d\n", "\"Mug, large, with a handle\",%d,Acme,9.99,%d\n",
			"\"TV stand for 32\"\"\nin oak\",%d,Acme,109.00,%d\n",
		}},
		{"wide", "\t", "", []string{"%d\t" + strings.Repeat("a field\t", 20) + "%d\n"}},
	} {
		b.Run(file.name, func(b *testing.B) {
			f := &form.Form{Dialect: scan.Dialect{Separator: file.separator}}
			if file.separator != scan.Tab {
				f.Quoting = scan.CSV
			}
			first := f.Scan([]byte(strings.ReplaceAll(file.formats[0], "%5d", "0")))
			if first.Finish(); file.header != "" {
				f.Header, f.MostFilled = []byte(file.header), first.Count
			}
			f.Fields = first.Count
			random, batch := rand.New(rand.NewPCG(1, 2)), batchOf("")
			for len(batch.Data) < 512<<10 {
				format := file.formats[random.IntN(len(file.formats))]
				batch.Data = fmt.Appendf(batch.Data, format, 1_000_000+random.IntN(9_000_000), random.Int64N(1<<random.IntN(11)))
			}
			var p Parser
			size, builder := len(batch.Data), lastAndFirst{f.Fields - 1, 0}
			b.SetBytes(int64(size))
			for b.Loop() {
				batch.Reset(engines.Int)
				batch.Data = batch.Data[:size]
				p.Parse(f, builder, batch, scan.LookBehind, size, func(bad BadRow) bool { b.Fatal(bad.Cause); return false })
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch.Len()), "ns/row")
		})
	}
}
