// Package gotest samples the go test benchmarks of a work tree and of its merge
// base, for [gate.Run]. It needs the git and go commands.
package gotest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/internal/gate"
)

// Config says what to compare.
type Config struct {
	Dir      string   // a folder of the work tree; "" is the current one
	Base     string   // a git ref; the old side is its merge base with HEAD
	Packages []string // as for go test; by default ./...
	Bench    string   // as for go test -bench; by default all
	Flags    []string // further flags for go test
}

// A Sampler is a [gate.Sampler] that relinks both sides in a new random layout
// for every round. An edit moves the code around it, which alone can change a
// timing for good; over many layouts, that luck averages out.
type Sampler struct {
	Commit string // the merge base

	bench    string
	scratch  string
	binaries []binary
	sessions [2]*Session // by side, for the benchmark sampled last
}

type binary struct {
	Package
	side gate.Side
	path string
}

// Build checks out the base and compiles both sides, outside the work tree.
// The caller must close the Sampler.
func Build(ctx context.Context, config Config) (*Sampler, error) {
	scratch, err := os.MkdirTemp("", "onesort-gate-")
	if err != nil {
		return nil, err
	}
	s := &Sampler{bench: cmp.Or(config.Bench, "."), scratch: scratch}
	if err := s.build(ctx, config); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Sampler) build(ctx context.Context, config Config) error {
	scratch, err := filepath.Abs(s.scratch)
	if err != nil {
		return err
	}
	workDir, err := filepath.Abs(config.Dir)
	if err != nil {
		return err
	}
	patterns, err := relativePatterns(workDir, config.Packages)
	if err != nil {
		return err
	}
	baseDir, commit, err := checkOutBase(ctx, workDir, config.Base, scratch)
	if err != nil {
		return err
	}
	s.Commit = commit

	for i, dir := range []string{gate.Old: baseDir, gate.New: workDir} {
		side := gate.Side(i)
		packages, err := List(ctx, dir, patterns, config.Flags)
		if err != nil {
			return fmt.Errorf("listing the %v side: %w", side, err)
		}
		for n, p := range packages {
			// Windows needs the suffix, and other systems do not mind it.
			path := filepath.Join(scratch, fmt.Sprintf("%v%d.test.exe", side, n))
			s.binaries = append(s.binaries, binary{p, side, path})
		}
	}
	return link(ctx, s.binaries)
}

// relativePatterns rewrites absolute paths, which would name the work tree's
// package on both sides and so always pass.
func relativePatterns(dir string, patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return []string{"./..."}, nil
	}
	patterns = slices.Clone(patterns)
	for i, pattern := range patterns {
		if filepath.IsAbs(pattern) {
			relative, err := filepath.Rel(dir, pattern)
			if err != nil {
				return nil, err
			}
			patterns[i] = "./" + filepath.ToSlash(relative)
		}
	}
	return patterns, nil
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
func (s *Sampler) Survey(ctx context.Context, side gate.Side) (*gate.Results, error) {
	results := new(gate.Results)
	for _, bin := range s.binaries {
		if bin.side != side {
			continue
		}
		text, err := bin.RunAll(ctx, bin.path, s.bench)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		name := fmt.Sprintf("the %v side of %s", side, bin.ImportPath)
		if err != nil {
			results.Problems = append(results.Problems, fmt.Sprintf("%s failed: %v", name, err))
		}
		results.Parse(name, text)
	}
	return results, nil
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
	return link(ctx, slices.DeleteFunc(slices.Clone(s.binaries), func(bin binary) bool {
		return !slices.ContainsFunc(open, func(b gate.Benchmark) bool { return b.Package == bin.ImportPath })
	}))
}

// Sample implements [gate.Sampler].
func (s *Sampler) Sample(ctx context.Context, side gate.Side, b gate.Benchmark) (gate.Sample, error) {
	if slices.ContainsFunc(s.sessions[:], func(session *Session) bool { return session != nil && session.benchmark != b }) {
		s.endSessions()
	}
	if s.sessions[side] == nil {
		i := slices.IndexFunc(s.binaries, func(bin binary) bool { return bin.side == side && bin.ImportPath == b.Package })
		if i < 0 {
			return nil, fmt.Errorf("no package %s", b.Package)
		}
		session, err := s.binaries[i].Start(ctx, s.binaries[i].path, b)
		if err != nil {
			return nil, err
		}
		s.sessions[side] = session
	}
	return s.sessions[side].Sample()
}

func link(ctx context.Context, binaries []binary) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, bin := range binaries {
		group.Go(func() error {
			if err := bin.Link(ctx, bin.path, 1+rand.Int32N(math.MaxInt32-1)); err != nil {
				return fmt.Errorf("building the %v side: %w", bin.side, err)
			}
			return nil
		})
	}
	return group.Wait()
}
