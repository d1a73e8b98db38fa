//go:build linux && !race

package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/job/storage"
)

// A memoryCase sorts input that would overrun the cap if it were held. An input
// is named after its shape, and is piped in if its name starts with "<".
type memoryCase struct {
	name, input, flags string
	checked            bool // onesort check must keep to the cap on its output, too
}

var memoryCases = []memoryCase{
	{"plain", "uniform", "", true},
	{"hot-key", "hot", "", false},
	{"pipe", "<uniform", "", false},
	{"long-rows", "long", "", true},
	{"long-keys", "long", "-k 1 --key-type text", true},
	{"long-rows-piped", "<long", "--keep-line -r", false},
	{"long-rows-zstd", "long.zst", "-o out.zst --compress-spills", false},
	{"escaped-quotes", "escaped", "", true},
	{"long-headers", "headers", "-k clicks", true},
	{"many-files", "files", "", true},
	{"many-zstd-files", "zstd-files", "", false},
	{"tiny-rows", "tiny", "", false},
	{"text-keys", "sku", "-k 1 --key-type text", false},
	{"gzip", "uniform.gz", "-o out.gz", false},
	{"zstd", "uniform.zst", "-o out.zst --compress-spills", false},
	{"range-parts", "uniform", "--output-dir dir --overwrite --partitions 300", false},
	{"hash-parts", "uniform", "--output-dir dir --overwrite --partitions 300 --partitioner hash", false},
	{"count", "uniform", "--reduce count", true},
	{"sum-hot-key", "hot", "--reduce sum", false},
	{"unique-long-keys", "long", "-k 1 --key-type text --reduce unique", false},
	{"unique-long-rows", "long", "--reduce unique", false},
	{"limit", "uniform", "--limit 2000000", false},
	{"rank", "uniform", "--reduce count --rank -r", false},
	{"rank-per", "log", "--per category -k user_id --value price --reduce sum --rank --limit 10", false},
	{"several-keys", "catalog", "-k brand -k price:desc -k date --keep-line", true},
	{"merge", "runs", "--merge", false},
	{"merge-gzip", "runs.gz", "--merge", false},
}

var slowMemoryCases = []memoryCase{
	{"million-files", "million", "", true},
}

func TestMemoryCapHolds(t *testing.T) {
	if testing.Short() {
		t.Skip("sorts hundreds of megabytes")
	}
	t.Chdir(t.TempDir())
	for _, c := range memoryCases {
		t.Run(c.name, func(t *testing.T) { c.runWithin(t, 32<<20, 16) })
	}
}

// BenchmarkPeakMemory runs the cases under more caps and workers, and adds those
// that are too slow for a test. It fails wherever the cap does not hold.
func BenchmarkPeakMemory(b *testing.B) {
	for _, memory := range []int{32 << 20, 64 << 20} {
		b.Chdir(b.TempDir())
		for _, c := range append(memoryCases, slowMemoryCases...) {
			for _, workers := range []int{1, 16} {
				b.Run(fmt.Sprintf("case=%s/memory=%dM/workers=%d", c.name, memory>>20, workers), func(b *testing.B) {
					makeMemoryInput(b, strings.TrimPrefix(c.input, "<"), memory)
					var peak int64
					for b.Loop() {
						peak = max(peak, c.runWithin(b, memory, workers))
					}
					b.ReportMetric(float64(peak), "peak-RSS-B")
				})
			}
		}
	}
}

// runWithin checks the peak of each whole process, and returns that of the sort.
func (c memoryCase) runWithin(t testing.TB, memory, workers int) int64 {
	name, piped := strings.CutPrefix(c.input, "<")
	makeMemoryInput(t, name, memory)
	run := func(command string, args ...string) int64 {
		cmd := exec.Command("onesort", command, "--memory", strconv.Itoa(memory), "--workers", strconv.Itoa(workers))
		cmd.Args = slices.Concat(cmd.Args, args, strings.Fields(c.flags))
		cmd.Stdout = io.Discard
		cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(workers)) // as on a machine of that size
		if piped {
			f, err := os.Open(name)
			if err != nil {
				t.Fatal(err)
			}
			defer f.Close()
			cmd.Stdin = struct{ io.Reader }{f} // hides the file, so that a pipe is made
		}
		usage, err := process.Measure(t.Context(), cmd)
		if err != nil {
			t.Fatal(command, ": ", err)
		}
		t.Logf("%s peaks at %.1f MiB, under a cap of %d", command, float64(usage.PeakRSS)/(1<<20), memory>>20)
		if usage.PeakRSS > int64(memory) {
			t.Fail()
		}
		return usage.PeakRSS
	}
	switch {
	case piped:
		return run("sort")
	case strings.Contains(c.flags, "out"):
		return run("sort", name)
	case c.checked:
		defer run("check", name, "out")
	}
	return run("sort", name, "-o", "out")
}

func makeMemoryInput(t testing.TB, name string, memory int) {
	if _, err := os.Stat(name); err == nil {
		return
	}
	var err error
	switch name {
	case "files":
		err = linkFiles(name, 100_000, "", "a\t1\n")
	case "million":
		err = linkFiles(name, 1_000_000, "", "a\t1\n")
	case "zstd-files":
		err = linkFiles(name, 10_000, ".zst", "\x28\xb5\x2f\xfd\x00\x58\x21\x00\x00a\t1\n") // a row, and a window of 2 MiB
	case "runs", "runs.gz":
		var run []byte
		if err = writeMemoryInput(t.Context(), "sorted"+path.Ext(name), memory/25); err == nil {
			run, err = os.ReadFile("sorted" + path.Ext(name))
		}
		err = errors.Join(err, linkFiles(name, map[string]int{"runs": 100, "runs.gz": 20}[name], path.Ext(name), string(run)))
	case "headers":
		err = linkFiles(name, 200, "", strings.Repeat("h", memory/128-100)+"\tclicks\na\t1\n") // longer ones are refused
	default:
		err = writeMemoryInput(t.Context(), name, memory)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// linkFiles fills a folder with files of one content. Most are hard links, which
// are much cheaper to make.
func linkFiles(dir string, count int, suffix, content string) error {
	const linksPerFile = 1000
	name := func(i int) string {
		return fmt.Sprintf("%s/visits-%016x.tsv%s", dir, uint64(i)*0x9e3779b97f4a7c15, suffix)
	}
	err := os.Mkdir(dir, 0o777)
	for i := 0; i < count && err == nil; i++ {
		if i%linksPerFile == 0 {
			err = os.WriteFile(name(i), []byte(content), 0o666)
		} else {
			err = os.Link(name(i-1), name(i))
		}
	}
	return err
}

func writeMemoryInput(ctx context.Context, name string, memory int) error {
	out, err := storage.Mounts{}.Create(ctx, name, storage.WriteOptions{})
	if err != nil {
		return err
	}
	switch shape, _, _ := strings.Cut(name, "."); shape {
	case "long":
		err = writeLongRows(out, memory/8)
	case "escaped":
		row := `"` + strings.Repeat(`say ""hi"" `, (memory/8-100)/11) + `",7` + "\n"
		_, err = io.WriteString(out, "id,clicks\n"+strings.Repeat("a,1\n", 1000)+strings.Repeat(row, 12))
	case "catalog", "log":
		err = gen.Spec{Shape: shape, Rows: int64(memory / 32), Seed: 1}.Write(ctx, out)
	case "tiny":
		_, err = out.Write(bytes.Repeat([]byte("a\t2\n\t1\nb\t3\n"), memory/8))
	default:
		err = gen.Spec{Shape: shape, Rows: int64(memory / 12), Seed: 1}.Write(ctx, out)
	}
	return errors.Join(err, out.Commit())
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
