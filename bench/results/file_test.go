package results

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func sampleText(t *testing.T) string {
	text, err := os.ReadFile("testdata/format1.txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// sampleRun is what testdata/format1.txt says. Its figures are made up.
func sampleRun() *Run {
	const name = "Sort/shape=zipf/rows=1M/memory=64M"
	external, other := ID{name, "external"}, ID{name, "other"}
	return &Run{
		Header: Header{
			Date: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Command: "onesort bench", Version: "v0.1.0", Scale: 1, Count: 2,
			Machine: Machine{"linux", "amd64", "Sample CPU", 2, 8 << 30, "go1.26.0"},
		},
		Programs: []Program{{Name: "external", Role: Own, Headline: true}, {Name: "other", Role: Peer, Version: "1.0", AnyTies: true}, {Name: "broken", Role: Peer}},
		Workloads: []Workload{{
			Name: name, Title: "zipf, 1M rows, --memory 64M", Headline: true,
			Rows: 1e6, Bytes: 1e7, Fingerprint: "00ff", Memory: 64 << 20,
		}},
		Cases: []*Case{
			{ID: external, Values: map[string][]float64{
				Time: {0.25, 0.5}, RowRate: {4e6, 2e6}, ByteRate: {4e7, 2e7}, CPU: {0.5, 0.75}, PeakRSS: {5e7, 6e7}, Spilled: {0, 0},
			}},
			{ID: other, Values: map[string][]float64{Time: {2}, RowRate: {5e5}, ByteRate: {5e6}, CPU: {3}, PeakRSS: {1e8}}},
			{ID: ID{name, "broken"}, Failure: Failed, Detail: "exit status 1\nwarning: slow"},
		},
		Targets: []Target{{"speed", "external: zipf", Speedup, 3, []Comparison{{external, []ID{other}}}}},
	}
}

func TestFormat1IsRead(t *testing.T) {
	text := sampleText(t)
	for name, text := range map[string]string{"plain": text, "from Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		run, err := Read(strings.NewReader(text), name)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(sampleRun(), run); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestFormat1IsWritten(t *testing.T) {
	var text strings.Builder
	if err := sampleRun().Write(&text); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(sampleText(t), text.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPartOfAFileIsNeverWhole(t *testing.T) {
	text := sampleText(t)
	var damaged []string
	for end := range len(text) - 1 { // the last line end says nothing
		damaged = append(damaged, text[:end])
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "Benchmark") {
			damaged = append(damaged, strings.Replace(text, line, "", 1))
		}
	}
	for _, text := range damaged {
		if run, err := Read(strings.NewReader(text), "r.txt"); err == nil && !run.Interrupted {
			t.Fatalf("taken for a whole run:\n%s", text)
		}
	}
}

func TestBadFiles(t *testing.T) {
	text := sampleText(t)
	for _, test := range []struct{ text, want string }{
		{"", "r.txt holds no benchmark results"},
		{text + text, "r.txt:23: a second run"},
		{strings.Replace(text, "onesort-results 1", "onesort-results 2", 1), "r.txt:1: results have format 2"},
		{"BenchmarkA 1 NaN ns/op\n", "r.txt:1: NaN"},
		{"BenchmarkA 1 5\n", "r.txt:1: missing units"},
	} {
		if _, err := Read(strings.NewReader(test.text), "r.txt"); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("error %v, want %q", err, test.want)
		}
	}
}

func TestGoTestOutputIsRead(t *testing.T) {
	run, err := Read(strings.NewReader("cpu: X\n# end of notes\nBenchmarkSort/rows=1k/engine=mine-2 9 0 ns/op\nPASS\n"), "r.txt")
	if err != nil {
		t.Fatal(err)
	}
	if c := run.Case(ID{"Sort/rows=1k-2", "mine"}); c.Samples() != 1 || !run.OK() || len(run.Workloads) != 1 || run.Machine.CPU != "X" {
		t.Errorf("got %+v with case %+v", run, run.Cases[0])
	}
}

// endless is a file such as /dev/zero.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestLimits(t *testing.T) {
	if _, err := Read(endless{}, "zero"); err == nil || !strings.Contains(err.Error(), "at most 64 MiB") {
		t.Errorf("an endless file: %v", err)
	}
	var text strings.Builder
	for i := range MaxCases + 1 {
		fmt.Fprintf(&text, "BenchmarkA/n=%d 1 5 ns/op\n", i)
	}
	if _, err := Read(strings.NewReader(text.String()), "r.txt"); !errors.Is(err, errTooMany) {
		t.Errorf("too many benchmarks: %v", err)
	}
}

// testdata/released.txt is the results.txt of the first release.
func TestReleasedFileOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/released.txt")
	if err != nil {
		t.Fatal(err)
	}
	run, err := Read(bytes.NewReader(text), "released.txt")
	if err != nil || !run.OK() || len(run.Targets) != 63 {
		t.Fatalf("error %v", err)
	}
	var again strings.Builder
	if err := run.Write(&again); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(text), "\r\n", "\n"), again.String()); diff != "" {
		t.Errorf("reading it lost something:\n%s", diff)
	}
}
