package layout

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
)

// BenchmarkAppend measures the making of records from fields, for each fast path.
func BenchmarkAppend(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("id,title,brand,price,day,stamp,log,clicks,pandas,float\n")
	for id := range 8 * stripRows {
		clicks, month, day := r.IntN(1<<r.IntN(16)), 1+r.IntN(12), 1+r.IntN(28)
		fmt.Fprintf(&text, "%d,\"%s%s\",brand%d,%d.%02d,2027-%02d-%02d,2027-%02[7]d-%02d 10:%02[8]d:00,%02[8]d/Jan/2027:10:00:00 +0800,%d,%[9]d.0,%v\n",
			1e6+id, strings.Repeat("word ", 2+r.IntN(8)), strings.Repeat(",", r.IntN(5)/4), r.IntN(2000), r.IntN(1<<r.IntN(11)), r.IntN(100), month, day, clicks, r.Float64())
	}
	in := parse(b, "catalog", text.String())
	for _, c := range []struct {
		name string
		spec Spec
	}{
		{"int", Spec{Keys: list("clicks")}},
		{"pandas", Spec{Keys: list("pandas")}},
		{"text", Spec{Keys: list("title")}},
		{"price", Spec{Keys: list("price"), KeepLine: true}},
		{"float", Spec{Keys: list("float"), KeepLine: true}},
		{"day", Spec{Keys: list("day"), KeepLine: true}},
		{"stamp", Spec{Keys: list("stamp"), KeepLine: true}},
		{"log", Spec{Keys: list("log"), KeepLine: true}},
		{"brand-clicks", Spec{Keys: list("brand clicks:desc"), KeepLine: true}},
		{"csv", Spec{Keys: list("clicks"), Columns: list("id title price"), OutputFormat: CSV}},
		{"revenue", Spec{Per: "brand", Keys: list("id"), Value: "price", Reduce: Sum}},
	} {
		b.Run(c.name, func(b *testing.B) {
			l := New(c.spec)
			builder, err := l.Builder(in.form)
			if err != nil {
				b.Fatal(err)
			}
			batch := &engines.Batch{KeyType: l.Order().KeyType}
			table := in.table(batch, builder.Columns())
			size := len(batch.Data)
			var stats rows.Stats
			for b.Loop() {
				*batch = batch.Slice(0, 0)
				batch.Data = batch.Data[:size]
				if _, fault := builder.Append(batch, table, 0, &stats); fault != nil {
					b.Fatal(fault.Cause)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(table.Rows)), "ns/row")
		})
	}
}
