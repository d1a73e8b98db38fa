//go:build linux && !race

package cli

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/onesort/onesort/internal/process"
)

func TestCheckHoldsTheMemoryCap(t *testing.T) {
	if testing.Short() {
		t.Skip("checks hundreds of megabytes")
	}
	const memory = 32 << 20
	t.Chdir(t.TempDir())
	makeMemoryInput(t, "long", memory)
	makeMemoryInput(t, "uniform", memory)
	for _, c := range []struct{ job, ties string }{
		{"long", "input"},
		{"long -k 1 --key-type text", "input"},
		{"long -k 1 --key-type text --keep-line", "any"},
		{"long --reduce unique", "any"},
		{"uniform --keep-line --limit 2000000 --partitions 3 --partitioner hash", "any"},
	} {
		t.Run(c.job, func(t *testing.T) {
			args := strings.Fields(c.job)
			if out, err := exec.Command("onesort", append([]string{"sort", "--output-dir", "out", "--overwrite"}, args...)...).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			cmd := exec.Command("onesort", append([]string{"check", "--memory", "32M", "--workers", "16", "--ties", c.ties}, append(args, "out")...)...)
			var out bytes.Buffer
			cmd.Stdout, cmd.Stderr, cmd.Env = &out, &out, append(os.Environ(), "GOMAXPROCS=16")
			usage, err := process.Measure(t.Context(), cmd)
			if err != nil || usage.PeakRSS > memory {
				t.Errorf("the peak is %.1f MiB, under a cap of 32: %v\n%s", float64(usage.PeakRSS)/(1<<20), err, &out)
			}
		})
	}
}
