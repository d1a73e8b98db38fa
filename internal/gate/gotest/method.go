package gotest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/onesort/onesort/internal/gate"
)

// A method is a way to measure a benchmark. The steadiest is to run both sides
// together on one processor (Bulej and others call that duet benchmarking): the
// kernel's time slices give both the same moments, and the time that each waits
// for the processor is taken off its timer. Each step away from that costs
// precision, so a benchmark takes only the steps that it needs.
type method struct {
	schedule schedule
	oneCPU   bool
}

type schedule int

const (
	together schedule = iota
	inTurns           // for one that sleeps, since it may be waiting for the other side
	alone             // for one that fails while the other side's process exists
)

func (m method) String() string {
	text := [...]string{together: "together", inTurns: "in turns", alone: "alone"}[m.schedule]
	if m.oneCPU {
		return text + ", on one CPU, by CPU and sleep time"
	}
	return text + ", on all CPUs, by wall time"
}

const (
	// A benchmark that sleeps for more than this share of its time takes turns.
	sleepShare = 0.05

	// One whose other goroutines and child processes do more than this share of
	// its work gets all processors, or a loss of parallelism would not show.
	concurrentShare = 0.07

	// One whose sides differ by this factor on all processors stays there, in
	// case the difference depends on GOMAXPROCS.
	plainDifference = 1.3

	// Samples are short, because many that are close together in time say more
	// than a few long ones. Costly set-up makes them longer.
	usualSample, longestSample = 10 * time.Millisecond, 100 * time.Millisecond

	mostIterations = 1_000_000_000
)

// A plan is what is known of how to measure one benchmark.
type plan struct {
	gate.Benchmark
	pair     *pair
	method   method
	conflict error // why it is measured alone

	iterations int           // in a sample, the same on both sides
	fixed      bool          // by -benchtime Nx
	length     time.Duration // of a sample, if -benchtime gives it

	startUp, setUp time.Duration // of a process, and of a sample
	probes         [2]reading    // by side

	pairCount   int
	usualWeight float64
}

// rescale returns the iterations that fill a sample, given one run. It is longer
// than wanted if set-up is costly, and -benchtime overrides both.
func (p *plan) rescale(r reading, wanted time.Duration) int {
	if p.fixed {
		return r.iterations
	}
	length := float64(cmp.Or(p.length, min(max(p.setUp, wanted), longestSample)))
	timed := min(r.timed, r.own)
	if r.own == 0 { // then the timer has run on while the benchmark was queued
		timed = r.unqueued(r.timed)
	}
	// A benchmark that stops its timer in the loop may hardly run it at all.
	limit := 4*length + 2*float64(p.setUp)
	factor := min(length/float64(max(timed, 1)), limit/float64(max(r.unqueued(r.elapsed), 1)), 100)
	return int(min(max(float64(r.iterations)*factor+0.5, 1), mostIterations))
}

// fitting returns the iterations that fill a sample of the slower side, by p's method.
func (p *plan) fitting(pair [2]reading) int {
	length := usualSample
	if p.method.schedule == together {
		length *= 2 // so that it spans several time slices
	} else if !p.method.oneCPU && !slices.ContainsFunc(p.probes[:], makesGarbage) {
		length /= 3 // wall time is noisy however long a sample is, so it needs many
	}
	return min(p.rescale(pair[gate.Old], length), p.rescale(pair[gate.New], length))
}

// unqueued estimates what a part of the run would have taken on an idle machine.
func (r reading) unqueued(part time.Duration) time.Duration {
	whole := min(max(r.elapsed-r.queued, r.cpu), r.elapsed)
	return time.Duration(float64(part) * float64(whole+1) / float64(r.elapsed+1))
}

// probe runs one side with its goroutine on a thread of its own, to see what it
// does besides running there. The runtime's own threads can look like a little
// concurrency, above all in a run that was too short, so those are repeated.
func (p *plan) probe(ses *session, n int) error {
	for range 4 {
		r, err := ses.run(request{mode: "probe", iterations: n})
		if err != nil {
			return err
		}
		p.probes[ses.side] = r
		if n = p.rescale(r, usualSample); n < 3*r.iterations && (!isConcurrent(r) || r.elsewhere > r.own/2) {
			break
		}
	}
	return nil
}

func isConcurrent(r reading) bool { return float64(r.elsewhere) > concurrentShare*float64(r.own) }

// makesGarbage reports whether a usual sample fills Go's smallest heap twice over.
// Then collecting is a large part of the cost, which a shorter sample would miss.
func makesGarbage(r reading) bool {
	const smallestHeap = 4 << 20
	return r.sample["B/op"]*usualSample.Seconds() > 2*smallestHeap*r.unqueued(r.timed).Seconds()/float64(r.iterations)
}

func sleeps(r reading) bool { return float64(r.asleep) > sleepShare*float64(r.own) }

func (s *Sampler) chooseMethod(ctx context.Context, p *plan) {
	switch {
	case len(s.cpus) == 0 || p.probes[gate.Old].sample == nil || p.probes[gate.New].sample == nil:
		p.method = method{inTurns, false}
	case !s.flags.oneCPU && (s.flags.severalCPUs || slices.ContainsFunc(p.probes[:], isConcurrent) || s.differsPlainly(ctx, p)):
		p.method = method{inTurns, false}
	case slices.ContainsFunc(p.probes[:], func(r reading) bool { return r.ownMetrics }):
		p.method = method{inTurns, true} // a metric may come from a clock of its own
	default:
		p.method = method{together, true}
	}
	if p.probes[gate.Old].sample != nil && p.probes[gate.New].sample != nil {
		p.iterations = min(p.iterations, p.fitting(p.probes))
	}
}

// differsPlainly reports whether the new side is much slower on all processors.
// A single probe is noisy, so a suspicion is checked with a few more. They share
// a process, because its first run also pays for growing the heap.
func (s *Sampler) differsPlainly(ctx context.Context, p *plan) bool {
	isSlow := func(r reading) bool {
		old := p.probes[gate.Old]
		return float64(r.own)/float64(r.iterations) > plainDifference*float64(old.own)/float64(old.iterations)
	}
	if !isSlow(p.probes[gate.New]) {
		return false
	}
	ses, err := s.open(ctx, p, gate.New)
	if err != nil {
		return true
	}
	defer ses.close()
	for range 5 {
		if r, err := ses.run(request{mode: "probe", iterations: p.iterations}); err != nil || !isSlow(r) {
			return err != nil
		}
	}
	return true
}

// cost estimates the time of the shortest round: a warm-up and one pair.
func (p *plan) cost() time.Duration {
	return 2*p.startUp + 2*(p.probeTime(gate.Old)+p.probeTime(gate.New))
}

func (p *plan) probeTime(side gate.Side) time.Duration {
	return p.probes[side].unqueued(p.probes[side].elapsed)
}
