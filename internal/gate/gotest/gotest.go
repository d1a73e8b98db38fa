// Package gotest samples the go test benchmarks of a work tree and of its merge
// base, for [gate.Run]. It needs the git and go commands.
//
// The work goes in this order:
//
//   - change.go and tree.go check out the base, and prove that each side is
//     built from its own files.
//   - unchanged.go finds the packages that need no measuring, and pair.go gives
//     the two sides of every other the same benchmark code.
//   - link.go builds test binaries, with the files in _hook added to package
//     testing, and session.go talks to them.
//   - survey.go finds the benchmarks, method.go chooses how to measure each, and
//     round.go measures.
//   - profile.go and causes.go explain a regression.
package gotest

import (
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
	Head      string   // a commit that is the new side; "" is the work tree
	Packages  []string // as for go test; by default ./...
	Selection gate.Selection
	Shard     gate.Shard
	Flags     []string // further flags for go test
}

// A Sampler is a [gate.Sampler] for two versions of a Go module.
type Sampler struct {
	Commit string // the merge base

	selection gate.Selection
	shard     gate.Shard
	flags     testFlags
	cpus      []int
	repo      repository
	scratch   string

	change
	sources      map[string]*source    // by name
	mixed        map[string]*tree      // by side and the files that they mix in
	toolchains   map[string]*toolchain // by GOROOT
	programCount int

	pairs []*pair
	plans map[gate.Benchmark]*plan

	notes, problems []string
}

// Build checks out the base and compiles both sides, outside the work tree.
// The caller must close the Sampler.
func Build(ctx context.Context, config Config) (*Sampler, error) {
	s, err := newSampler(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := s.build(ctx, config); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func newSampler(ctx context.Context, config Config) (_ *Sampler, err error) {
	s := &Sampler{
		selection: config.Selection, shard: config.Shard, cpus: usableCPUs(),
		sources: map[string]*source{}, mixed: map[string]*tree{}, toolchains: map[string]*toolchain{}, plans: map[gate.Benchmark]*plan{},
	}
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
	s.scratch, err = os.MkdirTemp(resolve(temp), "onesort-gate-")
	return s, err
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
	// The names in an unchanged package are never listed, so check them here.
	for _, pattern := range s.selection.Unmatched(func(one gate.Selection) bool {
		return slices.ContainsFunc(slices.Concat(targets[:]...), func(t *target) bool { return slices.ContainsFunc(t.functions, one.HasFunction) })
	}) {
		s.problems = append(s.problems, fmt.Sprintf("no benchmark matches %q", pattern))
	}
	return nil
}

func (s *Sampler) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// Annotate adds to a report what the Sampler has learnt while it measured.
func (s *Sampler) Annotate(report *gate.Report) {
	for _, c := range report.Comparisons {
		if p := s.plans[c.Benchmark]; p != nil && p.conflict != nil && c.Verdict != gate.Undecided {
			report.Notes = append(report.Notes, fmt.Sprintf("%s: measured alone, because beside another process %v", c.Name, p.conflict))
			p.conflict = nil
		}
	}
}

// Close removes the checkouts and the binaries.
func (s *Sampler) Close() error { return os.RemoveAll(s.scratch) }
