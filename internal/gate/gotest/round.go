package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/onesort/onesort/internal/gate"
)

// NextLayout implements [gate.Sampler]. An edit moves the code around it, which
// alone can change a timing for good; over many layouts, that luck averages out.
func (s *Sampler) NextLayout(ctx context.Context, open []gate.Benchmark) error {
	var programs []*program
	for _, p := range s.pairs {
		if slices.ContainsFunc(open, func(b gate.Benchmark) bool { return b.Package == p.importPath }) {
			programs = append(programs, p.programs[:]...)
		}
	}
	return s.link(ctx, programs...)
}

// Round implements [gate.Sampler]. First each processor measures benchmarks
// whose sides run together. Then the others get the whole machine, one by one.
func (s *Sampler) Round(ctx context.Context, open []gate.Benchmark, each time.Duration) []gate.Round {
	rounds := make([]gate.Round, len(open))
	order := rand.Perm(len(open))
	queue := make(chan int, len(open))
	for _, i := range order {
		if s.plans[open[i]].method.schedule == together {
			queue <- i
		}
	}
	close(queue)
	var workers sync.WaitGroup
	for _, cpu := range s.cpus {
		workers.Go(func() {
			for i := range queue {
				rounds[i] = s.measure(ctx, s.plans[open[i]], cpu, each)
			}
		})
	}
	workers.Wait()

	for _, i := range order {
		for p := s.plans[open[i]]; rounds[i].Pairs == nil && rounds[i].Err == nil && ctx.Err() == nil; {
			rounds[i] = s.measure(ctx, p, s.anyCPU(), each)
		}
	}
	return slices.DeleteFunc(rounds, func(r gate.Round) bool { return r.Pairs == nil && r.Err == nil })
}

func (s *Sampler) anyCPU() int {
	if len(s.cpus) == 0 {
		return 0
	}
	return s.cpus[rand.IntN(len(s.cpus))]
}

// measure returns a round of p. If that shows p's method to be unfit, it
// changes the method and returns an empty round.
func (s *Sampler) measure(ctx context.Context, p *plan, cpu int, length time.Duration) gate.Round {
	take := s.takeSideBySide
	if p.method.schedule == alone {
		take = s.takeAlone
	}
	pairs, err := take(ctx, p, cpu, length)
	round := gate.Round{Benchmark: p.Benchmark, Method: p.method.String()}
	switch {
	case ctx.Err() != nil:
	case err != nil && p.method.schedule == alone:
		round.Err = err
	case err != nil:
		p.method.schedule, p.conflict = alone, err
	case p.method.schedule == together && mostlySleep(pairs):
		p.method.schedule = inTurns
	default:
		for _, pair := range pairs {
			round.Pairs = append(round.Pairs, gate.Pair{
				Samples: [2]gate.Sample{pair[gate.Old].sample, pair[gate.New].sample},
				Weight:  p.weight(pair), Iterations: pair[gate.Old].iterations,
			})
		}
	}
	return round
}

func mostlySleep(pairs [][2]reading) bool {
	awake := slices.DeleteFunc(slices.Clone(pairs), func(pair [2]reading) bool { return slices.ContainsFunc(pair[:], sleeps) })
	return 2*len(awake) < len(pairs)
}

// weight is the inverse of a pair's variance, going by how long it waited for
// processors. On two cores, a pair that always had a thread waiting varied four
// times as much as one that had none.
func (p *plan) weight(pair [2]reading) float64 {
	if p.method.schedule == together {
		return 1
	}
	queued := float64(pair[0].queued+pair[1].queued) / float64(pair[0].elapsed+pair[1].elapsed+1)
	return 1 / (1 + 16*queued*queued)
}

// isUnusuallyQuiet compares a pair's weight with a moving average, and adds it to that.
func (p *plan) isUnusuallyQuiet(pair [2]reading) bool {
	const memory, unusual = 64, 1.5 // pairs, and times the average
	weight := p.weight(pair)
	p.pairCount++
	p.usualWeight += (weight - p.usualWeight) / float64(min(p.pairCount, memory))
	return weight > unusual*p.usualWeight
}

// open starts one side of p, and waits until it is at the benchmark.
func (s *Sampler) open(ctx context.Context, p *plan, side gate.Side, flags ...string) (*session, error) {
	ses, err := s.start(ctx, p.pair.programs[side], gate.SelectionOf(p.Benchmark).String(), flags...)
	if err != nil {
		return nil, err
	}
	if err := ses.seek(p.Benchmark); err != nil {
		ses.close()
		return nil, err
	}
	return ses, nil
}

// openOn is open, and then pins the process if p's method asks for that. Until
// then it sees every processor, so that it finds the same sub-benchmarks.
func (s *Sampler) openOn(ctx context.Context, p *plan, side gate.Side, cpu int) (*session, error) {
	ses, err := s.open(ctx, p, side)
	if err == nil && p.method.oneCPU {
		if err = pin(ses.pid, cpu); err != nil {
			ses.close()
			return nil, err
		}
	}
	return ses, err
}

// takeSideBySide takes pairs of samples from two live processes.
func (s *Sampler) takeSideBySide(ctx context.Context, p *plan, cpu int, length time.Duration) (pairs [][2]reading, err error) {
	// One process may wait for ever for a lock that the other holds.
	patience := 5*time.Second + 20*(p.cost()+length)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer func() {
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("it gave no result in %v", patience.Round(time.Second))
		}
	}()

	began := time.Now()
	var sessions [2]*session
	defer onBothSides(func(side gate.Side) {
		if sessions[side] != nil {
			sessions[side].close()
		}
	})
	var errs [2]error
	onBothSides(func(side gate.Side) { sessions[side], errs[side] = s.openOn(ctx, p, side, cpu) })
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	if p.needsWarmUp() {
		if _, err := p.takePair(sessions, p.request(p.iterations)); err != nil {
			return nil, err
		}
	}
	// A process has luck of its own, such as which objects share a cache line. So it
	// is used only until getting it ready has become the smaller part of its cost.
	// But a quiet spell on a busy machine is too valuable to spend on the next start.
	end := time.Now().Add(min(length, 2*time.Since(began)))
	for more := true; more && len(pairs) < mostPairs; {
		pair, err := p.takePair(sessions, p.request(p.vary()))
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, pair)
		p.adapt(pair)
		more = p.isUnusuallyQuiet(pair) || time.Now().Before(end)
	}
	return pairs, nil
}

// mostPairs ends the round of a benchmark that takes next to no time.
const mostPairs = 20

func (p *plan) takePair(sessions [2]*session, r request) (pair [2]reading, err error) {
	order := randomOrder()
	for _, side := range order {
		if p.method.schedule == together {
			sessions[side].send(r)
		} else if pair[side], err = sessions[side].run(r); err != nil {
			return pair, err
		}
	}
	if p.method.schedule == together {
		var errs [2]error
		for _, side := range order {
			pair[side], errs[side] = sessions[side].receive()
		}
		err = cmp.Or(errs[:]...)
	}
	return pair, err
}

// takeAlone takes the samples of one side, ends its process, and then takes as
// many of the other.
func (s *Sampler) takeAlone(ctx context.Context, p *plan, cpu int, _ time.Duration) ([][2]reading, error) {
	const samples = 3
	iterations := []int{p.iterations} // a warm-up
	for range samples {
		iterations = append(iterations, p.vary())
	}
	pairs := make([][2]reading, len(iterations))
	for _, side := range randomOrder() {
		ses, err := s.openOn(ctx, p, side, cpu)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(pairs) && err == nil; i++ {
			pairs[i][side], err = ses.run(p.request(iterations[i]))
		}
		if ses.close(); err != nil {
			return nil, err
		}
	}
	return pairs[1:], nil
}

// onBothSides calls f for the two sides at once. Starting and ending processes is a
// large part of a round, and is not timed.
func onBothSides(f func(gate.Side)) {
	var both sync.WaitGroup
	for _, side := range randomOrder() {
		both.Go(func() { f(side) })
	}
	both.Wait()
}

func randomOrder() [2]gate.Side {
	first := gate.Side(rand.IntN(2))
	return [2]gate.Side{first, 1 - first}
}

func (p *plan) request(iterations int) request {
	if p.method.oneCPU {
		return request{mode: "one-cpu", iterations: iterations}
	}
	return request{mode: "all-cpus", iterations: iterations}
}

// needsWarmUp is false if the single iteration that every benchmark begins with
// was long enough to fill the caches and grow the heap.
func (p *plan) needsWarmUp() bool {
	return p.iterations > 1 || p.probes[gate.Old].timed < longestSample
}

// vary draws the iterations of a pair. Each sample begins just after a garbage
// collection, so at a fixed length one side might always end just before the
// next and the other just after it.
func (p *plan) vary() int {
	if p.fixed {
		return p.iterations
	}
	return int(min(max(float64(p.iterations)*(0.75+rand.Float64()/2)+rand.Float64(), 1), mostIterations))
}

// adapt moves the iterations towards those that fill a sample of the slower
// side, since the survey may have run at a busy moment.
func (p *plan) adapt(pair [2]reading) {
	p.iterations = (p.iterations + min(p.fitting(pair), 4*p.iterations) + 1) / 2
}
