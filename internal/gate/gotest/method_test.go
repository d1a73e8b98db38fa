package gotest

import (
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/onesort/onesort/internal/gate"
)

// These tests need real clocks. They compare times that differ tenfold or more,
// and mostly CPU times, so that a busy machine changes no outcome.
const kinds = `package p

import (
	"net"
	"os"
	"testing"
)

func BenchmarkSerial(b *testing.B) { for b.Loop() { spin(100_000) } }

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) { for pb.Next() { spin(100_000) } })
}

func BenchmarkStopTimer(b *testing.B) {
	for range b.N { b.StopTimer(); spin(1_000_000 * slow); b.StartTimer(); spin(1000) }
}

func BenchmarkResetTimer(b *testing.B) {
	spin(10_000_000 * slow); b.ResetTimer()
	for range b.N { spin(1000) }
}

func BenchmarkPort(b *testing.B) {
	listener, err := net.Listen("tcp", os.Getenv("ADDRESS"))
	if err != nil { b.Fatal(err) }
	defer listener.Close()
	b.Run("open", func(b *testing.B) { b.ReportMetric(1, "ns/op") })
}

func BenchmarkWork(b *testing.B)     { for b.Loop() { spin(100_000); work() } }
func BenchmarkSleep(b *testing.B)    { for b.Loop() { spin(100_000); nap() } }
func BenchmarkAllocate(b *testing.B) { for b.Loop() { spin(100_000); allocate() } }
`

const kindsBefore = `package p

const slow = 1

//go:noinline
func spin(n int) (x int) { for range n { x = x*x + 1 }; return x }

func work()     {}
func nap()      {}
func allocate() {}
`

const kindsAfter = `package p

import "time"

const slow = 10

//go:noinline
func spin(n int) (x int) { for range n { x = x*x + 1 }; return x }

var kept []byte

func work() {
	for range 2_000_000 { total = total*total + 1 }
}

func nap() {
	time.Sleep(20 * time.Millisecond)
}

func allocate() {
	kept = make([]byte, 64)
}

var total int
`

func TestEachKindOfBenchmarkGetsItsMethodAndItsCause(t *testing.T) {
	if len(usableCPUs()) < 2 || runtime.GOMAXPROCS(0) < 2 {
		t.Skip("needs Linux and two processors")
	}
	t.Setenv("ADDRESS", freeAddress(t))
	r := newModule(t, "p_test.go", kinds, "p.go", kindsBefore)
	r.write("p.go", kindsAfter)
	s, err := Build(t.Context(), Config{Dir: r.config().Dir, Base: "main"})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := s.Survey(t.Context()); err != nil {
		t.Fatal(err)
	}

	// least has the least time of each side, over some rounds.
	methods, least := map[string]method{}, map[string][2]float64{}
	benchmarks := map[string]gate.Benchmark{}
	for b, p := range s.plans {
		name, _ := b.SplitName()
		times := [2]float64{math.Inf(1), math.Inf(1)}
		for range 3 {
			round := s.Round(t.Context(), []gate.Benchmark{b}, time.Millisecond)[0]
			if round.Err != nil {
				t.Fatal(round.Err)
			}
			for _, pair := range round.Pairs {
				times = [2]float64{min(times[0], pair.Samples[0]["sec/op"]), min(times[1], pair.Samples[1]["sec/op"])}
			}
		}
		benchmarks[name], methods[name], least[name] = b, p.method, times
	}

	if methods["Parallel"] != (method{inTurns, false}) || methods["Port/open"].schedule != alone || methods["Sleep"].schedule != inTurns {
		t.Errorf("methods: %v", methods)
	}
	for name, slower := range map[string]bool{"Serial": false, "StopTimer": false, "ResetTimer": false, "Work": true, "Sleep": true} {
		if ratio := least[name][gate.New] / least[name][gate.Old]; (ratio > 4) != slower {
			t.Errorf("%s takes %.1f times as long, measured %v", name, ratio, methods[name])
		}
	}

	report, dir := new(gate.Report), t.TempDir()
	for name, unit := range map[string]string{"Work": "sec/op", "Sleep": "sec/op", "Allocate": "allocs/op"} {
		report.Comparisons = append(report.Comparisons, gate.Comparison{
			Benchmark: benchmarks[name], Unit: unit, Verdict: gate.Regression,
			Old: gate.Number(least[name][gate.Old]), New: gate.Number(least[name][gate.New]), Change: 10,
		})
	}
	s.Explain(t.Context(), report, dir)
	for _, c := range report.Comparisons {
		name, _ := c.SplitName()
		want := map[string]string{"Work": "work module/p.go:13", "Sleep": "nap module/p.go:17", "Allocate": "allocate module/p.go:21"}[name]
		if len(c.Causes) == 0 || fmt.Sprintf("%s %s:%d", c.Causes[0].Function, c.Causes[0].File, c.Causes[0].Line) != "example.com/p."+want {
			t.Errorf("%s: want %s first among %v\n%v", name, want, c.Causes, report.Notes)
		}
	}
	if text := report.Markdown(false); !strings.Contains(text, "| p.nap | module/p.go:17 |") {
		t.Errorf("the report lacks a cause:\n%s", text)
	}
	kept, _ := filepath.Glob(filepath.Join(dir, "Sleep*.pprof"))
	for _, path := range kept {
		data, _ := os.ReadFile(path)
		if _, err := profile.ParseData(data); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	if len(kept) != 4 {
		t.Errorf("want profiles of CPU time and waiting on both sides, got %v", kept)
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
