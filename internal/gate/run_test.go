package gate

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// A machine is a simulated [Sampler]. Its noises are standard deviations.
type machine struct {
	slowdowns map[string]float64 // of the new side, by benchmark
	noise     map[string]float64 // of each sample, by benchmark
	layout    float64            // of each side in each round
	drift     float64            // added by every sample to all that follow
	budget    int                // in samples
	broken    string

	random  *rand.Rand
	luck    [2]float64
	total   int
	samples map[string]int
}

func (m *machine) run(t *testing.T, seed uint64, policy Policy) *Report {
	t.Helper()
	m.random, m.total, m.samples = rand.New(rand.NewPCG(seed, 1)), 0, map[string]int{}
	report, err := Run(t.Context(), m, Options{Policy: policy, Budget: time.Hour, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func (m *machine) Survey(context.Context) (*Survey, error) {
	results := parse("survey", "BenchmarkA 1 0.06 sec/op\nBenchmarkB 1 0.06 sec/op\n")
	return &Survey{Results: [2]*Results{results, results}}, nil
}

func (*machine) PairsPerRound(Sample) int { return 3 }

func (m *machine) BeginRound(context.Context, []Benchmark) error {
	m.luck = [2]float64{m.layout * m.random.NormFloat64(), m.layout * m.random.NormFloat64()}
	return nil
}

func (m *machine) Sample(_ context.Context, side Side, b Benchmark) (Sample, error) {
	if m.total++; m.budget > 0 && m.total > m.budget {
		return nil, context.DeadlineExceeded
	}
	if m.samples[b.Name]++; b.Name == m.broken && side == New {
		return nil, errors.New("out of cheese")
	}
	value := math.Exp(m.luck[side] + m.drift*float64(m.total) + (0.001+m.noise[b.Name])*m.random.NormFloat64())
	return Sample{"sec/op": value * (1 + float64(side)*m.slowdowns[b.Name])}, nil
}

func (m *machine) count(t *testing.T, runs int, policy Policy) map[Verdict]int {
	verdicts := map[Verdict]int{}
	for seed := range uint64(runs) {
		verdicts[m.run(t, seed, policy).Verdict]++
	}
	return verdicts
}

func TestOnlyUndecidedBenchmarksAreSampledFurther(t *testing.T) {
	m := &machine{noise: map[string]float64{"B": 0.2}}
	expect(t, m.run(t, 1, defaults), Pass, "")
	if first := looks[0] * 3 * 2; m.samples["A"] != first || m.samples["B"] <= first {
		t.Errorf("samples: %v; want %d of A, and more of B", m.samples, first)
	}
}

func TestPairingCancelsDrift(t *testing.T) {
	// The machine slows by half during the first look.
	m := &machine{drift: 0.007}
	expect(t, m.run(t, 1, defaults), Pass, "")
	m.slowdowns = map[string]float64{"B": 0.1}
	expect(t, m.run(t, 1, defaults), Regression, "1 regressed, 1 passed")
}

func TestLayoutLuckAndRepeatedLooksRaiseFewFalseAlarms(t *testing.T) {
	// With no threshold little can pass, so runs go on through the looks.
	m := &machine{layout: 0.05, noise: map[string]float64{"A": 0.01, "B": 0.1}, budget: 500}
	if verdicts := m.count(t, 500, Policy{}); verdicts[Regression] > 5 {
		t.Errorf("verdicts: %v", verdicts)
	}
}

func TestTwiceTheThresholdRarelyPasses(t *testing.T) {
	m := &machine{layout: 0.02, noise: map[string]float64{"A": 0.1}, slowdowns: map[string]float64{"A": 0.1}}
	if verdicts := m.count(t, 400, defaults); verdicts[Regression] < 390 {
		t.Errorf("verdicts: %v", verdicts)
	}
}

func TestASpentBudgetIsNoPass(t *testing.T) {
	expect(t, (&machine{budget: 15}).run(t, 1, defaults), Undecided, "too few samples")
	noisy := &machine{budget: 100, noise: map[string]float64{"B": 1}}
	expect(t, noisy.run(t, 1, defaults), Undecided, "budget ran out")
	noisy.slowdowns = map[string]float64{"A": 0.2}
	expect(t, noisy.run(t, 1, defaults), Regression, "1 undecided")
}

func TestAFailingBenchmarkIsUndecided(t *testing.T) {
	expect(t, (&machine{broken: "A"}).run(t, 1, defaults), Undecided, "A: the new side failed: out of cheese")
}

func TestAnInterruptedRunHasNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := &machine{random: rand.New(rand.NewPCG(1, 1)), samples: map[string]int{}}
	report, err := Run(ctx, m, Options{Policy: defaults, Budget: time.Hour, Progress: func(round, _ int) {
		if round == looks[0] {
			cancel()
		}
	}})
	if report != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", report, err)
	}
}
