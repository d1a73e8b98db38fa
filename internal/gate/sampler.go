package gate

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A Side is one of the two programs compared.
type Side int

// The baseline, and the change under judgement.
const (
	Old Side = iota
	New
)

func (s Side) String() string { return [...]string{Old: "old", New: "new"}[s] }

// A Sampler runs the benchmarks of both sides.
// Its methods must return soon after their context ends.
type Sampler interface {
	// Survey runs each benchmark once on each side.
	Survey(ctx context.Context) (*Survey, error)

	// NextLayout draws afresh whatever would otherwise favour one side for
	// good, such as the order of functions in the binary.
	NextLayout(ctx context.Context, open []Benchmark) error

	// Round measures each open benchmark in fresh processes, for up to the
	// given time. It leaves out those that ctx cuts short.
	Round(ctx context.Context, open []Benchmark, each time.Duration) []Round
}

// A Survey says which benchmarks and units each side has. Its values are only
// used to plan the work.
type Survey struct {
	Results [2]*Results                 // by side
	Costs   map[Benchmark]time.Duration // of the shortest possible round

	Unchanged []string // packages that are proven to be the same on both sides
	Touched   []string // packages whose own files the change edits
	Notes     []string // for the report
}

// A Round is what one pair of processes measured of one benchmark.
type Round struct {
	Benchmark
	Method string // in words; when it changes, earlier rounds are discarded
	Pairs  []Pair
	Err    error // leaves the benchmark undecided
}

// A Pair is a sample of each side, taken at almost the same moment.
type Pair struct {
	Samples    [2]Sample
	Weight     float64 // 1, or less if other programs disturbed it
	Iterations int     // in each sample, if it has any
}

// A Sample is one run of one benchmark: a value for each tidied unit.
type Sample map[string]float64

// A pairedSeries turns the rounds of one benchmark into values for its
// measures. The rounds in one layout are not independent, so each layout gives
// one value a side.
type pairedSeries struct {
	Benchmark
	measures []*measure
	pairs    []Pair // of the current layout
	closed   bool

	// What the survey says of it.
	cost       time.Duration
	touched    bool
	firstRatio float64
}

func (s *pairedSeries) layouts() int { return len(s.measures[0].weights) }

// time returns the measure of time, or nil if that is not judged.
func (s *pairedSeries) time() *measure {
	if i := slices.IndexFunc(s.measures, func(m *measure) bool { return m.unit == timeUnit }); i >= 0 {
		return s.measures[i]
	}
	return nil
}

// suspicion returns the rise in time that three quarters of the layouts so far have
// reached, in thresholds. It only decides what is measured first.
func (s *pairedSeries) suspicion() float64 {
	m := s.time()
	if m == nil || len(m.before) == 0 {
		return 0
	}
	rises := make([]float64, len(m.before))
	for i, was := range m.before {
		rises[i] = m.after[i]/was - 1
	}
	return lowerQuartile(rises) / float64(m.threshold)
}

// knowsLayout reports whether the pairs so far give the time in this layout closely
// enough for a verdict at the first look. More rounds are then better spent on others.
func (s *pairedSeries) knowsLayout() bool {
	m := s.time()
	if m == nil || len(s.pairs) < 3 {
		return false
	}
	var before, after, weights []float64
	for _, pair := range s.pairs {
		before, after, weights = append(before, pair.Samples[Old][m.unit]), append(after, pair.Samples[New][m.unit]), append(weights, pair.Weight)
	}
	return estimatePaired(before, after, weights, scaleFor(before, after)).relativeError() < float64(m.threshold)/3
}

func (s *pairedSeries) addRound(round Round) {
	for _, m := range s.measures {
		if m.method != round.Method && round.Err == nil {
			m.method, m.before, m.after, m.weights, s.pairs = round.Method, nil, nil, nil, nil
		}
		for _, pair := range round.Pairs {
			m.iterations = max(m.iterations, pair.Iterations)
			for side, sample := range pair.Samples {
				if value, ok := sample[m.unit]; !ok || !finite(value) {
					round.Err = fmt.Errorf("the %v side stopped reporting a number for %s", Side(side), m.unit)
				}
			}
		}
	}
	if s.pairs = append(s.pairs, round.Pairs...); round.Err != nil {
		s.pairs, s.closed = nil, true
		for _, m := range s.measures {
			m.settled, m.reason = Undecided, round.Err.Error()
		}
	}
}

func (s *pairedSeries) endLayout() {
	if len(s.pairs) == 0 {
		return
	}
	var weight float64
	for _, pair := range s.pairs {
		weight += pair.Weight
	}
	// More pairs make a layout's value surer, until its own luck is most of the noise.
	const ample = 10
	weight /= weight + ample
	for _, m := range s.measures {
		m.before = append(m.before, summarize(s.pairs, Old, m.unit))
		m.after = append(m.after, summarize(s.pairs, New, m.unit))
		m.weights = append(m.weights, weight)
	}
	s.pairs = nil
}

// summarize returns one value for a side's samples. That is their weighted
// mean, since a median would hide a cost that only some iterations pay.
func summarize(pairs []Pair, side Side, unit string) float64 {
	values := make([]float64, len(pairs))
	for i, pair := range pairs {
		values[i] = pair.Samples[side][unit]
	}
	if isCount(unit) || slices.Min(values) == slices.Max(values) {
		return lowerQuartile(values) // the runtime's own allocations only ever add to a count
	}
	var weight, sum, inverse float64
	for i, pair := range pairs {
		weight, sum, inverse = weight+pair.Weight, sum+pair.Weight*values[i], inverse+pair.Weight/values[i]
	}
	if directionByName(unit) == higher && slices.Min(values) > 0 {
		return weight / inverse // the harmonic mean of a rate agrees with the mean time
	}
	return sum / weight
}
