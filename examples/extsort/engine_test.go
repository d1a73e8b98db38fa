package extsort_test

import (
	"context"
	"log"
	"strings"
	"testing"

	"github.com/onesort/onesort/bench/enginebench"
	"github.com/onesort/onesort/conformance"
	"github.com/onesort/onesort/engines/parallel"
	"github.com/onesort/onesort/job"

	"example.com/extsort"
)

func TestConformance(t *testing.T) {
	conformance.Test(t, extsort.Engine{})
}

func BenchmarkSort(b *testing.B) {
	enginebench.Run(b, extsort.Engine{}, parallel.Engine{})
}

func ExampleEngine() {
	j := job.Job{
		Engine: extsort.Engine{},
		Stdin:  strings.NewReader("1010037\t100\n1010178\t96\n1010102\t100\n"),
	}
	if _, err := j.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 96	1010178
	// 100	1010037
	// 100	1010102
}
