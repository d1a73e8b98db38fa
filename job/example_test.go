package job_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"os"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/job"
)

func Example() {
	_, err := job.Job{
		Inputs:  []string{"../examples/goods_visit.tsv"},
		Reverse: true,
		Limit:   new(int64(3)),
	}.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 104	1010280
	// 104	1010510
	// 103	1010320
}

// Counting the visits to each of some goods, within 64 MiB.
func ExampleJob_Run() {
	counters, err := job.Job{
		Stdin:   strings.NewReader("tea\nrice\ntea\n"),
		Stdout:  os.Stdout,
		Key:     "1",
		KeyType: engines.Text,
		Reduce:  job.Count,
		Engine:  external.Engine{},
		Memory:  64 << 20,
	}.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(counters.MapInputRecords, "visits")
	// Output:
	// rice	1
	// tea	2
	// 3 visits
}

// Listing the goods in each band of ten clicks.
func ExampleReducer() {
	list := func(dst []byte, _ engines.Record, ids iter.Seq[[]byte]) ([]byte, error) {
		for id := range ids {
			dst = append(append(dst, id...), ' ')
		}
		return dst[:len(dst)-1], nil
	}
	_, err := job.Job{
		Inputs: []string{"../examples/goods_visit.tsv"},
		Map: func(r engines.Record, emit func(engines.Record)) error {
			emit(engines.Record{Int: r.Int / 10 * 10, Value: r.Value})
			return nil
		},
		Reduce: &job.Reducer{
			Combine: list,
			Reduce: func(band engines.Record, ids iter.Seq[[]byte], emit func([]byte)) error {
				all, err := list(nil, band, ids)
				emit(all)
				return err
			},
		},
	}.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 90	1010152 1010178 1010603 1010637
	// 100	1010037 1010102 1010280 1010320 1010510
}
