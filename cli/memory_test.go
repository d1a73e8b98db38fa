//go:build linux && !race

package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/job/storage"
)

// memoryCases sort inputs that are larger than the cap. An input is named after
// its shape, and is piped in if its name starts with "<".
var memoryCases = []struct {
	name, input, flags string
	quick              bool // run by the test, and not only by the benchmark
}{
	{"plain", "uniform", "-o out", true},
	{"hot-key", "hot", "-o out", true},
	{"pipe", "<uniform", "", true},
	{"long-rows", "long", "-o out", true},
	{"long-keys", "long", "-o out -k 1 --key-type text", false},
	{"long-rows-piped", "<long", "--keep-line -r", false},
	{"long-rows-zstd", "long.zst", "-o out.zst --compress-spills", false},
	{"tiny-rows", "tiny", "-o out", false},
	{"text-keys", "sku", "-o out -k 1 --key-type text", false},
	{"gzip", "uniform.gz", "-o out.gz", false},
	{"zstd", "uniform.zst", "-o out.zst --compress-spills", true},
	{"range-parts", "uniform", "--output-dir dir --overwrite --partitions 300", false},
	{"hash-parts", "uniform", "--output-dir dir --overwrite --partitions 300 --partitioner hash", true},
	{"count", "uniform", "-o out --reduce count", true},
	{"sum-hot-key", "hot", "-o out --reduce sum", false},
	{"unique-long-keys", "long", "-o out -k 1 --key-type text --reduce unique", false},
	{"unique-long-rows", "long", "-o out --reduce unique", false},
	{"limit", "uniform", "-o out --limit 2000000", false},
}

func TestMemoryCapHolds(t *testing.T) {
	if testing.Short() {
		t.Skip("sorts hundreds of megabytes")
	}
	t.Chdir(t.TempDir())
	for _, c := range memoryCases {
		if c.quick {
			t.Run(c.name, func(t *testing.T) { sortWithin(t, 32<<20, 16, c.input, c.flags) })
		}
	}
}

// BenchmarkPeakMemory fails wherever the cap does not hold.
func BenchmarkPeakMemory(b *testing.B) {
	for _, memory := range []int{32 << 20, 64 << 20} {
		b.Chdir(b.TempDir())
		for _, c := range memoryCases {
			for _, workers := range []int{1, 16} {
				b.Run(fmt.Sprintf("case=%s/memory=%dM/workers=%d", c.name, memory>>20, workers), func(b *testing.B) {
					makeMemoryInput(b, strings.TrimPrefix(c.input, "<"), memory)
					var peak int64
					for b.Loop() {
						peak = max(peak, sortWithin(b, memory, workers, c.input, c.flags))
					}
					b.ReportMetric(float64(peak), "peak-RSS-B")
				})
			}
		}
	}
}

// sortWithin checks the whole process's peak, and returns it.
func sortWithin(t testing.TB, memory, workers int, input, flags string) int64 {
	name, piped := strings.CutPrefix(input, "<")
	makeMemoryInput(t, name, memory)
	cmd := exec.Command("onesort", "sort", "--memory", strconv.Itoa(memory), "--workers", strconv.Itoa(workers))
	cmd.Args = append(cmd.Args, strings.Fields(flags)...)
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = io.Discard, &stderr
	cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(workers)) // as on a machine of that size
	if piped {
		f, err := os.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		cmd.Stdin = struct{ io.Reader }{f} // hides the file, so that a pipe is made
	} else {
		cmd.Args = append(cmd.Args, name)
	}
	usage, err := process.Measure(t.Context(), cmd)
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	if usage.PeakRSS > int64(memory) {
		t.Errorf("the peak is %.1f MiB, under a cap of %d", float64(usage.PeakRSS)/(1<<20), memory>>20)
	}
	return usage.PeakRSS
}

func makeMemoryInput(t testing.TB, name string, memory int) {
	if _, err := os.Stat(name); err == nil {
		return
	}
	out, err := storage.Mounts{}.Create(t.Context(), name, storage.WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	switch shape, _, _ := strings.Cut(name, "."); shape {
	case "long":
		err = writeLongRows(out, memory/8)
	case "tiny":
		_, err = out.Write(bytes.Repeat([]byte("a\t2\n\t1\nb\t3\n"), memory/8))
	default:
		err = gen.Spec{Shape: shape, Rows: int64(memory / 12), Seed: 1}.Write(t.Context(), out)
	}
	if err := errors.Join(err, out.Commit()); err != nil {
		t.Fatal(err)
	}
}

// writeLongRows mixes rows of up to the longest allowed with many short ones.
func writeLongRows(w io.Writer, longest int) error {
	id := strings.Repeat("x", longest-len("\t1"))
	for i := range 30 {
		short := strings.Repeat(fmt.Sprintf("id%d\t%d\n", i, i%10), 30_000)
		if _, err := fmt.Fprintf(w, "%s%s\t%d\n", short, id[:len(id)>>(i%3*2)], i*7%10); err != nil {
			return err
		}
	}
	return nil
}
