package rows

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/onesort/onesort/engines"
)

func clicks(r *rand.Rand) int64 { return r.Int64N(1 << r.IntN(11)) }

func generate(header, format string, key func(*rand.Rand) int64, size int) []byte {
	r := rand.New(rand.NewPCG(1, 2))
	data := []byte(header)
	for len(data) < size {
		data = fmt.Appendf(data, format, 1_000_000+r.IntN(9_000_000), key(r))
	}
	return slices.Grow(data, Slack)
}

type benchmarkFile struct {
	name, header, format string
	key                  func(*rand.Rand) int64
	opts                 Options
}

var benchmarkFiles = []benchmarkFile{
	{"tab", "", "%d\t%d\n", clicks, Options{}},
	{"crlf", "", "%d\t%d\r\n", clicks, Options{}},
	{"comma", "", "%d,%d\n", clicks, Options{}},
	{"header", "goods_id,clicks\r\n", "%d,%d\r\n", clicks, Options{}},
	{"int32", "", "%d\t%d\n", func(r *rand.Rand) int64 { return int64(r.Int32() - r.Int32()) }, Options{}},
	{"int64", "", "%d\t%d\n", func(r *rand.Rand) int64 { return int64(r.Uint64()) }, Options{}},
	{"long-ids", "", "warehouse-7/garden/furniture/%d\t%d\n", clicks, Options{}},
	{"three-columns", "", "%d\t%d\tred\n", clicks, Options{}},
	{"text", "", "%d\t%d\n", clicks, Options{Key: "1", KeyType: engines.Text}},
	{"keep-line", "", "%d\t%d\n", clicks, Options{Values: ValueLine}},
	{"sum", "", "%d\t%d\n", clicks, Options{Key: "1", Values: ValueInt}},
	{"quoted", "", "\"%d\",%d\n", clicks, Options{}},
	{"spaces", "", "%d %d\n", clicks, Options{}},
	{"decimals", "", "%d\t%d.0\n", clicks, Options{}},
}

func BenchmarkParse(b *testing.B) {
	for _, file := range benchmarkFiles {
		b.Run(file.name, func(b *testing.B) { benchmarkParse(b, file) })
	}
}

func benchmarkParse(b *testing.B, file benchmarkFile) {
	batch := engines.Batch{Data: generate(file.header, file.format, file.key, 512<<10)}
	form, err := Detect(file.name, batch.Data, true, file.opts)
	if err != nil {
		b.Fatal(err)
	}
	var p Parser
	size := len(batch.Data)
	for b.Loop() {
		batch.Reset(file.opts.KeyType)
		batch.Data = batch.Data[:size]
		p.Parse(form, &batch, form.Start, size, func(bad BadRow) bool { b.Fatal(bad.Cause); return false })
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch.Len()), "ns/row")
}

func BenchmarkDetect(b *testing.B) {
	for _, file := range benchmarkFiles[:4] {
		b.Run(file.name, func(b *testing.B) {
			head := generate(file.header, file.format, file.key, 4<<10)
			for b.Loop() {
				if _, err := Detect(file.name, head, false, file.opts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkKernels(b *testing.B) {
	eachKernel(func(kernel string) {
		b.Run(kernel, func(b *testing.B) { benchmarkParse(b, benchmarkFiles[0]) })
	})
}
