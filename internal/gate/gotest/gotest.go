// Package gotest samples the go test benchmarks of a work tree and of its merge
// base, for [gate.Run]. It needs the git and go commands.
package gotest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/onesort/onesort/internal/gate"
)

// Config says what to compare.
type Config struct {
	Dir       string   // a folder of the work tree; "" is the current one
	Base      string   // a git ref; the old side is its merge base with HEAD
	Packages  []string // as for go test; by default ./...
	Selection gate.Selection
	Flags     []string // further flags for go test
}

// A Sampler is a [gate.Sampler] that relinks both sides in a new random layout
// for every round. An edit moves the code around it, which alone can change a
// timing for good; over many layouts, that luck averages out.
type Sampler struct {
	Commit string // the merge base

	selection gate.Selection
	flags     testFlags
	repo      repository
	scratch   string

	change
	mixed        map[string]*tree
	pairs        []*pair
	programCount int

	notes, problems []string
	sessions        [2]*Session // by side, for the benchmark sampled last
}

// Build checks out the base and compiles both sides, outside the work tree.
// The caller must close the Sampler.
func Build(ctx context.Context, config Config) (_ *Sampler, err error) {
	s := &Sampler{selection: config.Selection, mixed: map[string]*tree{}}
	if s.flags, err = splitFlags(config.Flags); err != nil {
		return nil, err
	}
	if s.repo, err = openRepository(ctx, config.Dir); err != nil {
		return nil, err
	}
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	if s.scratch, err = os.MkdirTemp(resolve(temp), "onesort-gate-"); err != nil {
		return nil, err
	}
	if err := s.build(ctx, config); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Sampler) build(ctx context.Context, config Config) error {
	targets, err := s.checkOut(ctx, config)
	if err != nil {
		return err
	}
	s.pairs = pairUp(targets)
	for _, p := range s.pairs {
		if err := s.prepare(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sampler) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// Close removes the checkout and the binaries.
func (s *Sampler) Close() error {
	s.endSessions()
	return os.RemoveAll(s.scratch)
}

func (s *Sampler) endSessions() {
	for side, session := range s.sessions {
		if session != nil {
			session.Close()
			s.sessions[side] = nil
		}
	}
}

// Survey implements [gate.Sampler].
func (s *Sampler) Survey(ctx context.Context) (*gate.Survey, error) {
	survey := &gate.Survey{Results: [2]*gate.Results{{Problems: s.problems}, {}}, Notes: s.notes}
	for _, p := range s.pairs {
		for side, program := range p.programs {
			if program != nil {
				s.surveyProgram(ctx, program, gate.Side(side), survey.Results[side])
			}
		}
		s.listUnmeasured(p, survey.Results)
	}
	return survey, ctx.Err()
}

func (s *Sampler) surveyProgram(ctx context.Context, p *program, side gate.Side, results *gate.Results) {
	text, err := s.runAll(ctx, p)
	name := fmt.Sprintf("the %v side of %s", side, p.importPath)
	if err != nil {
		results.Problems = append(results.Problems, fmt.Sprintf("%s failed: %v", name, err))
	}
	results.Parse(name, text)
	for _, function := range s.selected(p.target) {
		if !bytes.Contains(text, []byte("Benchmark"+function+"\n")) {
			results.Problems = append(results.Problems, fmt.Sprintf("%s never ran Benchmark%s", name, function))
		}
	}
}

// listUnmeasured accounts for the functions that only one side's own code has.
func (s *Sampler) listUnmeasured(p *pair, results [2]*gate.Results) {
	var measured []string
	if p.programs[gate.Old] != nil {
		measured = s.selected(p.programs[gate.Old].target)
	}
	for side, t := range p.own {
		for _, function := range s.selected(t) {
			b := gate.Benchmark{Package: p.importPath, Name: function}
			switch {
			case slices.Contains(s.selected(p.own[1-side]), function):
			case !slices.Contains(measured, function):
				results[side].List(b)
			case gate.Side(side) == gate.Old:
				results[gate.New].Delete(b)
			}
		}
	}
}

// A round takes several pairs of a quick benchmark, to spread the cost of its
// new layout: as many as run for roundSeconds a side, up to MaxPairs.
const (
	MaxPairs     = 10
	roundSeconds = 0.2
)

// PairsPerRound implements [gate.Sampler].
func (*Sampler) PairsPerRound(surveyed gate.Sample) int {
	return int(min(max(roundSeconds/surveyed["sec/op"], 1), MaxPairs))
}

// BeginRound implements [gate.Sampler].
func (s *Sampler) BeginRound(ctx context.Context, open []gate.Benchmark) error {
	s.endSessions()
	for _, p := range s.pairs {
		if slices.ContainsFunc(open, func(b gate.Benchmark) bool { return b.Package == p.importPath }) {
			if err := s.link(ctx, p.programs); err != nil {
				return err
			}
		}
	}
	return nil
}

// Sample implements [gate.Sampler].
func (s *Sampler) Sample(ctx context.Context, side gate.Side, b gate.Benchmark) (gate.Sample, error) {
	if slices.ContainsFunc(s.sessions[:], func(session *Session) bool { return session != nil && session.benchmark != b }) {
		s.endSessions()
	}
	if s.sessions[side] == nil {
		i := slices.IndexFunc(s.pairs, func(p *pair) bool { return p.importPath == b.Package })
		if i < 0 {
			return nil, fmt.Errorf("no package %s", b.Package)
		}
		session, err := s.startSession(ctx, s.pairs[i].programs[side], b)
		if err != nil {
			return nil, err
		}
		s.sessions[side] = session
	}
	return s.sessions[side].Sample()
}
