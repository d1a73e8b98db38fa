package gotest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/gate"
)

// A pair is one package on both sides.
type pair struct {
	importPath string
	own        [2]*target // as each side has it; nil if it has no such package

	// The two programs to measure, which have the same benchmark code.
	// They are nil if there is nothing to measure.
	programs [2]*program

	unchanged bool // nothing that it is built from or might read differs
	touched   bool // the change edits its own code
}

// A program is a package in a tree that it builds in.
type program struct {
	*target
	side   gate.Side
	tree   *tree
	tools  *toolchain
	binary string
}

func pairUp(targets [2][]*target) []*pair {
	pairs := map[string]*pair{}
	for side := range targets {
		for _, t := range targets[side] {
			if pairs[t.importPath] == nil {
				pairs[t.importPath] = &pair{importPath: t.importPath}
			}
			pairs[t.importPath].own[side] = t
		}
	}
	return slices.SortedFunc(maps.Values(pairs), func(a, b *pair) int { return strings.Compare(a.importPath, b.importPath) })
}

// selected returns the benchmark functions of t that were asked for.
func (s *Sampler) selected(t *target) []string {
	if t == nil {
		return nil
	}
	skip, _ := gate.ParseSelection(s.flags.skip) // the test binary will refuse a bad one
	names := slices.Compact(slices.Sorted(slices.Values(t.functions)))
	return slices.DeleteFunc(names, func(name string) bool {
		return !s.selection.HasFunction(name) || (s.flags.skip != "" && skip.Has(gate.Benchmark{Name: name}))
	})
}

// prepare builds two programs for p that have the same benchmark code and
// input: the old side's if that builds on both, or else the new side's.
// Otherwise a change that made a benchmark do less would look faster.
func (s *Sampler) prepare(ctx context.Context, p *pair) (err error) {
	if len(s.selected(p.own[gate.Old])) == 0 || len(s.selected(p.own[gate.New])) == 0 {
		return nil
	}
	e := s.editOf(p)
	// go list names no sources for a package that it cannot load.
	if p.unchanged = e.isEmpty() && len(p.own[gate.Old].sources) > 0 && len(p.own[gate.New].sources) > 0; p.unchanged {
		return nil
	}
	p.touched = slices.ContainsFunc(e.product, func(name string) bool { return filepath.Dir(s.trees[gate.New].path(name)) == p.own[gate.New].dir })

	var own [2]*program
	for side, t := range s.trees {
		if own[side], err = s.newProgram(ctx, gate.Side(side), p.own[side], t); err != nil {
			return err
		}
	}
	if s.trees[gate.New] == s.work {
		// It is compiled from a copy, for the sake of its path, but runs where it is.
		if own[gate.New], err = s.mixedProgram(ctx, p, gate.New, nil); err != nil {
			return &gate.BuildError{Side: gate.New, Err: err}
		}
		own[gate.New].dir = p.own[gate.New].dir
	}
	// If no code differs, the data is the change, and each side reads its own.
	differing := slices.Concat(e.benchmarks, e.inputs)
	if len(differing) == 0 || len(e.product)+len(e.benchmarks) == 0 {
		p.programs = own
		return s.link(ctx, own[:]...)
	}

	var failures []error
	for _, source := range []gate.Side{gate.Old, gate.New} {
		// A side that does not build as it stands is an error, not an open question.
		if err := s.link(ctx, own[source]); err != nil {
			return err
		}
		// With the other packages' tests, most packages can share one mixed tree.
		mixed, err := s.mixedProgram(ctx, p, 1-source, slices.Sorted(slices.Values(slices.Concat(differing, e.otherTests))))
		if err == nil {
			err = s.link(ctx, mixed)
		}
		if failures = append(failures, err); err == nil {
			p.programs[source], p.programs[1-source] = own[source], mixed
			s.notef("%s: the benchmark code differs, so both sides ran the %v side's %s", p.importPath, source, gate.Abridge(differing))
			return nil
		}
	}
	s.problems = append(s.problems, fmt.Sprintf("%s: cannot compare %s: the benchmark code differs, and neither version builds on both sides\n%v",
		p.importPath, gate.Abridge(s.selected(p.own[gate.Old])), errors.Join(failures...)))
	return ctx.Err()
}

func (s *Sampler) newProgram(ctx context.Context, side gate.Side, t *target, in *tree) (*program, error) {
	tools, err := s.toolchainOf(ctx, in)
	if err != nil {
		return nil, err
	}
	s.programCount++
	// Windows needs the suffix, and other systems do not mind it.
	binary := filepath.Join(s.scratch, fmt.Sprintf("%03d.exe", s.programCount))
	return &program{t, side, in, tools, binary}, os.Mkdir(binary+".tmp", 0o700)
}

// mixedProgram returns one side of p, with the named files of the other side.
func (s *Sampler) mixedProgram(ctx context.Context, p *pair, side gate.Side, files []string) (*program, error) {
	key := fmt.Sprintf("%v %q", side, files)
	if s.mixed[key] == nil {
		mixed, err := s.trees[side].mix(s.newRoot(side), s.trees[1-side], files)
		if err != nil {
			return nil, err
		}
		if err := mixed.relocate(s.work, s.space, s.repo.prefix); err != nil {
			return nil, err
		}
		s.mixed[key] = mixed
	}
	targets, err := s.listAndVerify(ctx, s.mixed[key], []string{p.importPath})
	if len(targets) != 1 {
		return nil, errors.Join(fmt.Errorf("cannot list it on the %v side", side), err)
	}
	return s.newProgram(ctx, side, targets[0], s.mixed[key])
}
