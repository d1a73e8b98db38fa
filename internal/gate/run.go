package gate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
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

// A Sample is one run of one benchmark: a value for each tidied unit.
type Sample map[string]float64

// A Sampler runs the benchmarks of both sides.
// Its methods must return soon after their context ends.
type Sampler interface {
	// Survey runs each benchmark once on each side. The results say which
	// benchmarks and units exist; their values are discarded as a warm-up.
	Survey(ctx context.Context) (*Survey, error)

	// PairsPerRound says how many pairs of a benchmark share a round, at
	// least one, given the old side's sample from the survey.
	PairsPerRound(surveyed Sample) int

	// BeginRound draws afresh whatever would otherwise favour one side for
	// good, such as code layout, for the benchmarks that are still open.
	BeginRound(ctx context.Context, open []Benchmark) error

	// Sample runs one benchmark once. An error leaves that benchmark undecided.
	Sample(ctx context.Context, side Side, b Benchmark) (Sample, error)
}

// Options adjust [Run].
type Options struct {
	Policy Policy
	Budget time.Duration // after which whatever is open is judged as it stands
	Seed   uint64        // for the order of samples

	// Progress, if not nil, is called before each round.
	Progress func(round, open int)
}

// looks are the rounds after which open benchmarks are judged. Each look is a
// chance to err, so they are few and fixed. When the budget runs out, a last
// look takes the place of the next one here.
var looks = [...]int{5, 8, 12, 18, 27, 40, 80, 200}

// Run measures the two sides in random pairs, round after round, until every
// benchmark is decided or the budget is spent. A Sampler may also end the run
// as the budget would, by returning [context.DeadlineExceeded].
func Run(ctx context.Context, sampler Sampler, options Options) (*Report, error) {
	budgeted, cancel := context.WithTimeout(ctx, options.Budget)
	defer cancel()

	r := &run{Options: options, sampler: sampler, random: rand.New(rand.NewPCG(options.Seed, 0))}
	err := r.survey(budgeted)
	if err == nil {
		err = r.sample(budgeted)
	}
	outOfTime := err != nil && (budgeted.Err() != nil || errors.Is(err, context.DeadlineExceeded))
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && !outOfTime:
		return nil, err
	}

	comparisons := r.judge.all(r.measures)
	if outOfTime && (len(comparisons) == 0 || slices.ContainsFunc(r.open, r.undecided)) {
		r.problems = append(r.problems, "the time budget ran out; raise --budget, or select fewer benchmarks with --bench")
	}
	report := newReport(comparisons, r.evidence)
	report.Paired = true
	return report, nil
}

type run struct {
	Options
	sampler Sampler
	random  *rand.Rand

	judge judge
	evidence
	of   map[Benchmark][]*measure // those that samples must decide
	open []Benchmark
}

func (r *run) survey(ctx context.Context) error {
	survey, err := r.sampler.Survey(ctx)
	if err != nil {
		return err
	}
	r.evidence = match(survey, r.Policy)
	r.judge = newJudge(len(unsettled(r.measures)), len(looks))

	r.of = map[Benchmark][]*measure{}
	for _, m := range unsettled(r.measures) {
		m.before, m.after, m.pairs = nil, nil, r.sampler.PairsPerRound(survey.Results[Old].Sample(m.Benchmark))
		if r.of[m.Benchmark] == nil {
			r.open = append(r.open, m.Benchmark)
		}
		r.of[m.Benchmark] = append(r.of[m.Benchmark], m)
	}
	return nil
}

func (r *run) sample(ctx context.Context) error {
	for round := 1; len(r.open) > 0 && round <= looks[len(looks)-1]; round++ {
		if r.Progress != nil {
			r.Progress(round, len(r.open))
		}
		if err := r.round(ctx); err != nil {
			return err
		}
		if slices.Contains(looks[:], round) {
			r.open = slices.DeleteFunc(r.open, func(b Benchmark) bool { return !r.undecided(b) })
		}
	}
	return nil
}

// undecided reports whether more samples of b could change the verdict.
func (r *run) undecided(b Benchmark) bool {
	report := Report{Comparisons: r.judge.all(r.of[b])}
	return report.count(Regression) == 0 && report.count(Undecided) > 0
}

func (r *run) round(ctx context.Context) error {
	if err := r.sampler.BeginRound(ctx, r.open); err != nil {
		return err
	}
	order := slices.Clone(r.open)
	r.random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	for _, b := range order {
		err := r.takePairs(ctx, b)
		if ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
			return context.DeadlineExceeded
		}
		if err != nil {
			r.abandon(b, err)
		}
	}
	return nil
}

// takePairs adds a whole round to the measures of b, or nothing.
func (r *run) takePairs(ctx context.Context, b Benchmark) error {
	pairs := make([][2]Sample, r.of[b][0].pairs)
	for i := range pairs {
		first := Side(r.random.IntN(2))
		for _, side := range []Side{first, 1 - first} {
			sample, err := r.sampler.Sample(ctx, side, b)
			if err != nil {
				return fmt.Errorf("the %v side failed: %w", side, err)
			}
			for _, m := range r.of[b] {
				if _, ok := sample[m.unit]; !ok {
					return fmt.Errorf("the %v side stopped reporting %s", side, m.unit)
				}
			}
			pairs[i][side] = sample
		}
	}
	for _, m := range r.of[b] {
		for _, pair := range pairs {
			m.before = append(m.before, pair[Old][m.unit])
			m.after = append(m.after, pair[New][m.unit])
		}
	}
	return nil
}

func (r *run) abandon(b Benchmark, cause error) {
	for _, m := range r.of[b] {
		m.settled, m.reason = Undecided, cause.Error()
	}
	r.open = slices.DeleteFunc(r.open, func(open Benchmark) bool { return open == b })
}
