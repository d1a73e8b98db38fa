package bench_test

import (
	"testing"

	"github.com/onesort/onesort/bench/enginebench"
	"github.com/onesort/onesort/job"
)

func BenchmarkSort(b *testing.B) { enginebench.Run(b, job.Engines()...) }
