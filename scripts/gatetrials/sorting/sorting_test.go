// The engines' benchmarks for the gate's trials. They are apart from the others
// because they take much longer to link.
package sorting

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/scripts/gatetrials"
)

func BenchmarkEngine(b *testing.B) {
	var rows []byte
	for id, clicks := range rand.New(rand.NewPCG(1, 1)).Perm(100_000) {
		rows = fmt.Appendf(rows, "%d\t%d\n", id, clicks)
	}
	path := filepath.Join(b.TempDir(), "rows.tsv")
	if err := os.WriteFile(path, rows, 0o600); err != nil {
		b.Fatal(err)
	}
	for _, engine := range job.Engines() {
		b.Run(engine.Name(), func(b *testing.B) {
			extra := gatetrials.Planted(b.Name())
			for b.Loop() {
				if _, err := (job.Job{Inputs: []string{path}, Stdout: io.Discard, Engine: engine}).Run(b.Context()); err != nil {
					b.Fatal(err)
				}
				extra()
			}
		})
	}
}
