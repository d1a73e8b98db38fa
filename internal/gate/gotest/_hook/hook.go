// This file is added to package testing while the gate builds a test binary.
// It stops at each benchmark, and runs it whenever the gate asks on standard
// input. So two processes can take turns within milliseconds, with equal
// numbers of iterations, and set-up above the benchmark is paid once.
//
// The methods here wrap those of benchmark.go, which are renamed to goRun,
// goStartTimer and so on. session.go has the other end of the protocol.

package testing

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"time"
)

// These are taken before any benchmark can replace them.
var gateRequests, gateEvents = os.Stdin, os.Stdout

// gateEvent begins a line of its own, whatever the benchmark has printed.
func gateEvent(words ...any) {
	gateEvents.WriteString("\n\x00gate " + fmt.Sprintln(words...))
}

func (b *B) run1() bool {
	if b.name == "" { // a call of testing.Benchmark
		return b.goRun1()
	}
	if os.Stdin == gateRequests {
		os.Stdin, _ = os.Open(os.DevNull)
	}
	gateEvent("begin", b.name)
	isLeaf := b.goRun1()
	switch {
	case b.failed:
		gateEvent("failed", b.name)
	case b.skipped:
		gateEvent("skipped", b.name)
	}
	gateEvent("end", b.name)
	return isLeaf
}

func (b *B) run() {
	if b.name == "" {
		b.goRun()
		return
	}
	for _, procs := range cpuList {
		gateEvent("ready", benchmarkName(b.name, procs))
		for {
			var mode, profile, path string
			var n int
			if fmt.Fscanf(gateRequests, "%s %d %q %q\n", &mode, &n, &profile, &path); n == 0 {
				break // on to the next benchmark
			}
			if mode == "one-cpu" {
				runtime.GOMAXPROCS(1)
			} else {
				runtime.GOMAXPROCS(procs)
			}
			if b.gateServe(mode, n, profile, path); b.failed || b.skipped {
				return
			}
		}
	}
}

// gateServe runs n iterations, and reports them.
func (b *B) gateServe(mode string, n int, profile, path string) {
	b.benchTime = durationOrCountFlag{n: n} // for b.Loop
	gateTimer = gateTimes{b: b, correct: mode == "one-cpu", watch: mode == "probe"}
	stopProfile := gateStartProfile(profile, path)
	queued, cpu, began := gateQueued(), gateReadClocks().process, time.Now()

	returned := make(chan bool)
	go func() {
		ok := false
		defer func() { returned <- ok }() // b.Fatal ends the goroutine
		if profile == "wait" {
			pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("gate", "benchmark")))
		}
		if mode == "probe" {
			// With one thread of its own and no garbage collector, any work
			// on other threads is that of other goroutines.
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(memory.Sys) + 256<<20))
			defer debug.SetGCPercent(debug.SetGCPercent(-1))
		}
		b.runN(n)
		ok = true
	}()
	if ok := <-returned; !ok && !b.failed && !b.skipped {
		time.Sleep(10 * time.Second) // a panic is about to end the process
		b.Fail()
	}
	elapsed, cpu, queued := time.Since(began), gateReadClocks().process-cpu, gateQueued()-queued
	stopProfile()
	t := gateTimer
	gateTimer = gateTimes{}
	if b.failed || b.skipped {
		gateEvent("failed", b.name)
		return
	}

	words := []any{"sample", n}
	for _, d := range []time.Duration{elapsed, cpu, queued, b.duration, t.own, t.asleep, t.elsewhere} {
		words = append(words, int64(d))
	}
	words = append(words, len(b.extra) > 0)
	for unit, value := range b.gateMetrics() {
		words = append(words, value, unit)
	}
	gateEvent(words...)
}

// gateMetrics returns what go test -benchmem would print, with more digits.
func (b *B) gateMetrics() map[string]float64 {
	n, ns := uint64(b.N), float64(max(b.duration, 1))
	metrics := map[string]float64{"ns/op": ns / float64(n), "B/op": float64(b.netBytes / n), "allocs/op": float64(b.netAllocs / n)}
	if b.bytes > 0 {
		metrics["MB/s"] = float64(b.bytes) * float64(n) * 1e3 / ns
	}
	for unit, value := range b.extra {
		metrics[unit] = value
	}
	if metrics["ns/op"] == 0 { // that is how a benchmark leaves out its time
		delete(metrics, "ns/op")
	}
	return metrics
}

// gateTimes adds up what happened while the timer of b ran.
type gateTimes struct {
	b       *B
	correct bool // take the time spent in the processor's queue off the timer
	watch   bool // only observe

	mark                   gateClocks // when the timer last started
	own, asleep, elsewhere time.Duration
}

var gateTimer gateTimes

// gateClocks is one reading of the kernel's clocks.
type gateClocks struct {
	wall                  time.Time
	process, children     time.Duration // CPU time
	thread                int
	threadCPU, threadWait time.Duration // running, and waiting for a processor
	threadSleeps          int64
}

func (t *gateTimes) start(b *B) {
	if t.b == b && (t.correct || t.watch) {
		t.mark = gateReadClocks()
	}
}

// ownPart returns how much of a stretch on the timer was the benchmark's own: on
// the processor, or asleep. The clocks are read outside the stretch and only cap
// it, so that reading them adds nothing to a short one.
func (t *gateTimes) ownPart(b *B, stretch time.Duration, add bool) time.Duration {
	if t.b != b || !(t.correct || t.watch) {
		return stretch
	}
	from, to := t.mark, gateReadClocks()
	wall, cpu := to.wall.Sub(from.wall), to.process-from.process
	var asleep time.Duration
	if from.thread != to.thread {
		asleep = max(wall-cpu, 0) // unknown, so assume the worst
	} else if from.threadSleeps != to.threadSleeps {
		asleep = max(wall-cpu-(to.threadWait-from.threadWait), 0)
	}
	if add {
		t.own += to.threadCPU - from.threadCPU + asleep
		t.asleep += asleep
		t.elsewhere += cpu - (to.threadCPU - from.threadCPU) + to.children - from.children
	}
	if t.correct && cpu+asleep < stretch {
		return cpu + asleep
	}
	return stretch
}

func (b *B) StartTimer() {
	if !b.timerOn {
		gateTimer.start(b)
	}
	b.goStartTimer()
}

func (b *B) StopTimer() {
	if b.timerOn {
		before := b.duration
		b.goStopTimer()
		b.duration = before + gateTimer.ownPart(b, b.duration-before, true)
	}
}

func (b *B) ResetTimer() {
	if gateTimer.b == b {
		gateTimer.own, gateTimer.asleep, gateTimer.elsewhere = 0, 0, 0
		gateTimer.start(b)
	}
	b.goResetTimer()
}

func (b *B) Elapsed() time.Duration {
	if !b.timerOn {
		return b.duration
	}
	return b.duration + gateTimer.ownPart(b, b.goElapsed()-b.duration, false)
}
