package gotest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/onesort/onesort/internal/gate"
)

// Survey implements [gate.Sampler]. It also plans how to measure each benchmark.
func (s *Sampler) Survey(ctx context.Context) (*gate.Survey, error) {
	survey := &gate.Survey{Results: [2]*gate.Results{{Problems: s.problems}, {}}, Costs: map[gate.Benchmark]time.Duration{}}
	for _, p := range s.pairs {
		if p.unchanged {
			survey.Unchanged = append(survey.Unchanged, p.importPath)
		}
		if p.touched {
			survey.Touched = append(survey.Touched, p.importPath)
		}
		for _, function := range s.measured(p) {
			for side, results := range survey.Results {
				s.surveyFunction(ctx, p, gate.Side(side), function, results)
			}
		}
		s.listUnmeasured(p, survey.Results)
	}
	for b, plan := range s.plans {
		s.chooseMethod(ctx, plan)
		survey.Costs[b] = plan.cost()
		if plan.method.schedule == together {
			survey.Costs[b] /= time.Duration(len(s.cpus))
		}
	}
	survey.Notes = s.notes
	return survey, ctx.Err()
}

func (s *Sampler) measured(p *pair) []string {
	if p.programs[gate.Old] == nil {
		return nil
	}
	return s.selected(p.programs[gate.Old].target)
}

// surveyFunction runs one benchmark function, in a process of its own so that
// a crash takes no other with it. It records a result, a skip or a failure.
func (s *Sampler) surveyFunction(ctx context.Context, p *pair, side gate.Side, function string, results *gate.Results) {
	fail := func(err error) {
		results.Fail(gate.Benchmark{Package: p.importPath, Name: function}, fmt.Sprintf("%s: %v", p.importPath, err))
	}
	began := time.Now()
	ses, err := s.start(ctx, p.programs[side], s.selection.Within(function))
	if err != nil {
		fail(err)
		return
	}
	defer ses.close()

	var lines []byte
	var startUp time.Duration
	var failed bool
	var unfinished int // a benchmark may call os.Exit(0)
	e := ses.next()
	for ; e.kind != "exit"; e = ses.next() {
		b := gate.Benchmark{Package: p.importPath, Name: strings.TrimPrefix(e.text, "Benchmark")}
		switch e.kind {
		case "begin":
			unfinished++
		case "end":
			unfinished--
		case "skipped":
			results.Skip(b)
		case "failed":
			if !failed { // its parents fail with it
				fail(ses.failure(e))
			}
			failed = true
		case "ready":
			if startUp == 0 {
				startUp = time.Since(began)
			}
			sample, err := s.surveyBenchmark(ses, p, b, startUp)
			if err != nil {
				fail(err)
				failed = true
				continue
			}
			lines = appendResult(lines, b, sample)
			ses.moveOn()
		}
	}
	switch {
	case failed:
	case ses.exit != nil || unfinished > 0:
		fail(ses.failure(e))
	case ses.current == "":
		fail(fmt.Errorf("the %v side never ran Benchmark%s", side, function))
	}
	results.Parse(fmt.Sprintf("the %v side of %s", side, p.importPath),
		slices.Concat(ses.output.configuration, []byte("pkg: "+p.importPath+"\n"), lines))
}

func appendResult(lines []byte, b gate.Benchmark, sample gate.Sample) []byte {
	lines = fmt.Appendf(lines, "Benchmark%s 1", b.Name)
	for _, unit := range slices.Backward(slices.Sorted(maps.Keys(sample))) { // time first
		lines = fmt.Appendf(lines, " %g %s", sample[unit], unit)
	}
	return append(lines, '\n')
}

// surveyBenchmark finds the iterations that fill a sample, and probes with them.
func (s *Sampler) surveyBenchmark(ses *session, p *pair, b gate.Benchmark, startUp time.Duration) (gate.Sample, error) {
	n := max(s.flags.iterations, 1)
	r, err := ses.run(request{mode: "all-cpus", iterations: n})
	if err != nil || !s.shard.Has(b) {
		return r.sample, err
	}
	if s.plans[b] == nil {
		s.plans[b] = &plan{Benchmark: b, pair: p, iterations: mostIterations, fixed: s.flags.iterations > 0, length: s.flags.sampleTime}
	}
	plan := s.plans[b]
	plan.startUp, plan.setUp = max(plan.startUp, startUp), max(plan.setUp, r.unqueued(r.elapsed-r.timed))
	for settled := false; !settled && err == nil; {
		next := plan.rescale(r, usualSample)
		settled = next < 10*n
		if n = next; !settled {
			r, err = ses.run(request{mode: "all-cpus", iterations: n})
		}
	}
	if err == nil {
		err = plan.probe(ses, n)
	}
	plan.iterations = min(plan.iterations, max(plan.probes[ses.side].iterations, 1))
	return plan.probes[ses.side].sample, err
}

// listUnmeasured accounts for the functions that only one side's own code has.
func (s *Sampler) listUnmeasured(p *pair, results [2]*gate.Results) {
	for side, t := range p.own {
		others := s.selected(p.own[1-side])
		for _, function := range s.selected(t) {
			b := gate.Benchmark{Package: p.importPath, Name: function}
			switch {
			case slices.Contains(others, function):
			case !slices.Contains(s.measured(p), function):
				results[side].List(b)
			case gate.Side(side) == gate.Old:
				results[gate.New].Delete(b)
			}
		}
	}
}
