package gate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

// A machine is a simulated [Sampler], which runs on synctest's clock.
// Its noises are standard deviations.
type machine struct {
	names     []string           // by default A and B
	slowdowns map[string]float64 // of the new side, by benchmark
	noise     map[string]float64 // of each sample, by benchmark
	layout    float64            // of each side in each layout
	drift     float64            // added by every sample to all that follow
	busy      float64            // the share of rounds that are three times as noisy, and say so
	link      time.Duration
	budget    time.Duration // by default an hour
	broken    string
	edit      func(*Round)

	random          *rand.Rand
	luck            map[string][2]float64
	samples, links  int
	rounds          map[string]int
	warnings        []string
	warnedAt, spent time.Duration
}

const roundTime = 100 * time.Millisecond

func (m *machine) run(t *testing.T, seed uint64, policy Policy) (report *Report) {
	t.Helper()
	m.random, m.samples, m.links, m.rounds, m.warnings = rand.New(rand.NewPCG(seed, 1)), 0, 0, map[string]int{}, nil
	if m.names == nil {
		m.names = []string{"A", "B"}
	}
	if m.budget == 0 {
		m.budget = time.Hour
	}
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		warn := func(message string) { m.warnings, m.warnedAt = append(m.warnings, message), time.Since(began) }
		var err error
		if report, err = Run(t.Context(), m, Options{Policy: policy, Budget: m.budget, Warn: warn}); err != nil {
			t.Fatal(err)
		}
		m.spent = time.Since(began)
	})
	return report
}

func (m *machine) Survey(context.Context) (*Survey, error) {
	survey := &Survey{Results: [2]*Results{{}, {}}, Costs: map[Benchmark]time.Duration{}}
	for _, name := range m.names {
		b := Benchmark{Name: name}
		survey.Results[Old].Add(b, Sample{timeUnit: 1})
		survey.Results[New].Add(b, Sample{timeUnit: 1 + m.slowdowns[name]})
		survey.Costs[b] = roundTime
	}
	return survey, nil
}

func (m *machine) NextLayout(_ context.Context, open []Benchmark) error {
	time.Sleep(m.link)
	m.links, m.luck = m.links+1, map[string][2]float64{}
	for _, b := range open {
		m.luck[b.Name] = [2]float64{m.layout * m.random.NormFloat64(), m.layout * m.random.NormFloat64()}
	}
	return nil
}

func (m *machine) Round(ctx context.Context, open []Benchmark, _ time.Duration) (rounds []Round) {
	for _, b := range open {
		if time.Sleep(roundTime); ctx.Err() != nil {
			break
		}
		m.rounds[b.Name]++
		round, noise, weight := Round{Benchmark: b, Method: "simulated"}, 0.001+m.noise[b.Name], 1.0
		if m.random.Float64() < m.busy {
			noise, weight = 3*noise, 1.0/9
		}
		for range 3 {
			pair := Pair{Weight: weight}
			for _, side := range m.random.Perm(2) {
				m.samples++
				value := math.Exp(m.luck[b.Name][side] + m.drift*float64(m.samples) + noise*m.random.NormFloat64())
				pair.Samples[side] = Sample{timeUnit: value * (1 + float64(side)*m.slowdowns[b.Name])}
			}
			round.Pairs = append(round.Pairs, pair)
		}
		if b.Name == m.broken {
			round.Pairs, round.Err = nil, errors.New("the new side failed: out of cheese")
		}
		if m.edit != nil {
			m.edit(&round)
		}
		rounds = append(rounds, round)
	}
	return rounds
}

func (m *machine) count(t *testing.T, runs int, policy Policy) map[Verdict]int {
	verdicts := map[Verdict]int{}
	for seed := range uint64(runs) {
		verdicts[m.run(t, seed, policy).Verdict]++
	}
	return verdicts
}

func TestOnlyUndecidedBenchmarksAreSampledFurther(t *testing.T) {
	m := &machine{noise: map[string]float64{"B": 0.1}}
	expect(t, m.run(t, 1, defaults), Pass, "2 benchmarks measured simulated")
	if m.rounds["A"] != looks[0] || m.rounds["B"] <= looks[0] {
		t.Errorf("rounds: %v; want %d of A, and more of B", m.rounds, looks[0])
	}
}

func TestASuspectInALargeModuleIsProvenWithinTheBudget(t *testing.T) {
	m := &machine{noise: map[string]float64{}, slowdowns: map[string]float64{"B50": 0.3}, link: roundTime, budget: 60 * time.Second}
	for i := range 100 {
		m.names = append(m.names, fmt.Sprint("B", i))
		m.noise[m.names[i]] = 0.08
	}
	// The budget gives all benchmarks five layouts, which prove nothing at this noise.
	if verdicts := m.count(t, 20, defaults); verdicts[Regression] != 20 {
		t.Errorf("got %v", verdicts)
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
	for name, m := range map[string]*machine{
		"a layout for each round":       {layout: 0.05, budget: 8 * time.Second},
		"layouts used for many rounds":  {layout: 0.05, budget: 40 * time.Second, link: time.Second / 2},
		"rounds with different weights": {layout: 0.01, budget: 8 * time.Second, busy: 0.7},
	} {
		// With no threshold little can pass, so runs go on through the looks.
		m.noise = map[string]float64{"A": 0.01, "B": 0.1}
		if verdicts := m.count(t, 2000, Policy{}); verdicts[Regression] > 20 {
			t.Errorf("%s: %v", name, verdicts)
		}
	}
}

func TestTwiceTheThresholdRarelyPasses(t *testing.T) {
	for _, busy := range []float64{0, 0.7} {
		m := &machine{layout: 0.02, busy: busy, noise: map[string]float64{"A": 0.1}, slowdowns: map[string]float64{"A": 0.1}, budget: time.Minute}
		if verdicts := m.count(t, 400, defaults); verdicts[Regression] < 390 {
			t.Errorf("busy %v: %v", busy, verdicts)
		}
	}
}

func TestALinkServesSeveralRounds(t *testing.T) {
	m := &machine{link: time.Second}
	expect(t, m.run(t, 1, defaults), Pass, "5+5")
	m.noise = map[string]float64{"B": 0.3}
	expect(t, m.run(t, 1, defaults), Pass, "")
	if linking := time.Duration(m.links) * m.link; linking > m.spent/3 {
		t.Errorf("%v of %v went on linking", linking, m.spent)
	}
	if m.rounds["A"] != looks[0] {
		t.Errorf("A has no noise, but got %d rounds in %d layouts", m.rounds["A"], looks[0])
	}
}

func TestACostThatFewSamplesPayIsNotHidden(t *testing.T) {
	m := &machine{edit: func(r *Round) { r.Pairs[0].Samples[New][timeUnit] *= 1.6 }}
	expect(t, m.run(t, 1, defaults), Regression, "+20.0%")
}

func TestANewMethodDiscardsTheOldOnesSamples(t *testing.T) {
	m := new(machine)
	m.edit = func(r *Round) {
		if m.links <= 3 {
			r.Method = "unfit"
			r.Pairs[0].Samples[New][timeUnit] *= 100
		}
	}
	if expect(t, m.run(t, 1, defaults), Pass, "5+5"); m.links != 3+looks[0] {
		t.Errorf("took %d layouts", m.links)
	}
}

func TestASpentBudgetIsNoPass(t *testing.T) {
	expect(t, (&machine{budget: roundTime * 7 / 2}).run(t, 1, defaults), Undecided, "too few samples")
	noisy := &machine{budget: 5 * time.Second, noise: map[string]float64{"B": 1}}
	expect(t, noisy.run(t, 1, defaults), Undecided, "budget ran out")
	noisy.slowdowns = map[string]float64{"A": 0.2}
	expect(t, noisy.run(t, 1, defaults), Regression, "1 undecided")
}

func TestARegressionEndsTheRunSoon(t *testing.T) {
	m := &machine{noise: map[string]float64{"B": 3}, slowdowns: map[string]float64{"A": 0.2}}
	if expect(t, m.run(t, 1, defaults), Regression, "ended early"); m.spent > time.Minute {
		t.Errorf("took %v", m.spent)
	}
}

func TestARegressionDoesNotHideANoisierOne(t *testing.T) {
	m := &machine{noise: map[string]float64{"B": 0.2}, slowdowns: map[string]float64{"A": 0.2, "B": 0.3}}
	expect(t, m.run(t, 1, defaults), Regression, "2 regressed")
	if m.rounds["B"] <= m.rounds["A"] {
		t.Errorf("rounds: %v; B should have needed more", m.rounds)
	}
}

func TestABudgetThatCannotSufficeIsToldEarlyAndSpentOnSuspects(t *testing.T) {
	m := &machine{budget: 30 * time.Second, noise: map[string]float64{}}
	for i := range 300 {
		m.names = append(m.names, fmt.Sprint("N", i))
		m.noise[m.names[i]] = 0.02
	}
	expect(t, m.run(t, 1, defaults), Undecided, "try --budget")
	if len(m.warnings) != 1 || m.warnedAt > time.Second {
		t.Fatalf("warned after %v: %q", m.warnedAt, m.warnings)
	}
	minutes, _ := strconv.Atoi(regexp.MustCompile(`--budget (\d+)m`).FindStringSubmatch(m.warnings[0])[1])

	m.slowdowns = map[string]float64{"N299": 0.3}
	expect(t, m.run(t, 1, defaults), Regression, "1 regressed")

	m.slowdowns, m.budget = nil, time.Duration(minutes)*time.Minute
	if expect(t, m.run(t, 1, defaults), Pass, "300 passed"); m.budget > 5*m.spent {
		t.Errorf("advised %v, where %v was enough", m.budget, m.spent)
	}
}

func TestAFailingBenchmarkIsUndecided(t *testing.T) {
	expect(t, (&machine{broken: "A"}).run(t, 1, defaults), Undecided, "A: the new side failed: out of cheese")
	silent := &machine{edit: func(r *Round) { r.Pairs[1].Samples[New][timeUnit] = math.NaN() }}
	expect(t, silent.run(t, 1, defaults), Undecided, "the new side stopped reporting a number for sec/op")
}

func TestOnlyAFewStrayBytesAreNegligible(t *testing.T) {
	for _, c := range []struct {
		after      []float64
		iterations int
		want       Verdict
	}{
		{[]float64{0, 2, 0, 3, 1}, 10_000, Pass},
		{[]float64{8, 8, 8, 8, 8}, 10, Regression},
		{[]float64{0, 200, 0, 300, 100}, 10_000, Undecided},
		{[]float64{0, 200, 0, 300, 100}, 5, Pass},
	} {
		m := &measure{unit: "B/op", terms: terms{threshold: DefaultThreshold, better: lower}, paired: true, iterations: c.iterations}
		m.before, m.after, m.weights = make([]float64, 5), c.after, slices.Repeat([]float64{1}, 5)
		if got := newJudge(1, len(looks)).one(m).Verdict; got != c.want {
			t.Errorf("from 0 to %v: %s, want %s", c.after, got, c.want)
		}
	}
}

func TestTheKeptSamplesCanBeJudgedAgain(t *testing.T) {
	dir := t.TempDir()
	if err := (&machine{slowdowns: map[string]float64{"B": 0.5}}).run(t, 1, defaults).WriteSamples(dir); err != nil {
		t.Fatal(err)
	}
	before, oldErr := ReadFile(filepath.Join(dir, "old.txt"))
	after, newErr := ReadFile(filepath.Join(dir, "new.txt"))
	if err := errors.Join(oldErr, newErr); err != nil {
		t.Fatal(err)
	}
	expect(t, Compare(before, after, defaults), Regression, "1 regressed, 1 passed")
}

func TestAnInterruptedRunHasNoVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		m := &machine{names: []string{"A"}, random: rand.New(rand.NewPCG(1, 1)), rounds: map[string]int{}}
		report, err := Run(ctx, m, Options{Policy: defaults, Budget: time.Hour, Progress: func(layout, _ int) {
			if layout == looks[0] {
				cancel()
			}
		}})
		if report != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, %v", report, err)
		}
	})
}
