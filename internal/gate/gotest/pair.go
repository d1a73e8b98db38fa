package gotest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"iter"
	"maps"
	"os"
	"path"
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
}

// A program is a package in a tree that it builds in.
type program struct {
	*target
	tree   *tree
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

// selected returns the names of the benchmark functions in t that were asked
// for, without "Benchmark".
func (s *Sampler) selected(t *target) []string {
	var names []string
	if t != nil {
		for _, function := range slices.Concat(slices.Collect(maps.Values(t.functions))...) {
			if name := strings.TrimPrefix(function, "Benchmark"); s.selection.HasFunction(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// prepare builds two programs for p that have the same benchmark code: the old
// side's if it builds on both, or else the new side's. Otherwise a change that
// made a benchmark do less would look faster.
func (s *Sampler) prepare(ctx context.Context, p *pair) error {
	if len(s.selected(p.own[gate.Old])) == 0 || len(s.selected(p.own[gate.New])) == 0 {
		return nil
	}
	own := [2]*program{s.newProgram(p.own[gate.Old], s.trees[gate.Old]), s.newProgram(p.own[gate.New], s.trees[gate.New])}
	files, differing := s.benchmarkFiles(p)
	if len(differing) == 0 {
		p.programs = own
		return s.link(ctx, own)
	}

	var failures []error
	for _, source := range []gate.Side{gate.Old, gate.New} {
		// A side that does not build as it stands is an error, not an open question.
		if err := s.linkSide(ctx, source, own[source]); err != nil {
			return err
		}
		mixed, err := s.mixedProgram(ctx, p, 1-source, files)
		if err == nil {
			err = s.linkSide(ctx, 1-source, mixed)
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

func (s *Sampler) newProgram(t *target, in *tree) *program {
	s.programCount++
	// Windows needs the suffix, and other systems do not mind it.
	return &program{t, in, filepath.Join(s.scratch, fmt.Sprintf("%d.test.exe", s.programCount))}
}

// mixedProgram returns one side of p, with the named files of the other side.
func (s *Sampler) mixedProgram(ctx context.Context, p *pair, side gate.Side, files []string) (*program, error) {
	key := fmt.Sprintf("%v %q", side, files)
	if s.mixed[key] == nil {
		root, err := os.MkdirTemp(s.scratch, side.String())
		if err != nil {
			return nil, err
		}
		mixed, err := s.trees[side].mix(root, s.trees[1-side], files)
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
	return s.newProgram(targets[0], s.mixed[key]), nil
}

// benchmarkFiles returns the changed files that are benchmark code or its
// input, and those among them that may concern p.
func (s *Sampler) benchmarkFiles(p *pair) (files, differing []string) {
	own := s.namesOf(p, func(t *target) []string { return t.ownSources })
	used := s.namesOf(p, func(t *target) []string { return t.sources })
	embedded := s.namesOf(p, func(t *target) []string { return t.testEmbeds })
	mentioned := s.mentionedFiles(used, "_test.go")
	var inputs int
	for _, name := range s.changed {
		isTest, isGo := strings.HasSuffix(name, "_test.go"), path.Ext(name) == ".go"
		switch {
		case own[name]:
			continue
		case isTestData(name), embedded[name], !isGo && mentioned[path.Base(name)] && !strings.HasPrefix(path.Base(name), "go."):
			inputs++
		case isTest && !used[name]:
			files = append(files, name) // so that packages can share a mixed tree
			continue
		case !isTest && (!used[name] || !s.isBenchmarkHelper(name)):
			continue
		}
		files, differing = append(files, name), append(differing, name)
	}
	if inputs == len(s.changed) {
		return nil, nil // the data is the change, so each side reads its own
	}
	return files, differing
}

func isTestData(name string) bool { return strings.Contains("/"+name, "/testdata/") }

// isBenchmarkHelper reports whether a file that only the test binary uses holds
// benchmark code for test files to call.
func (s *Sampler) isBenchmarkHelper(name string) bool {
	return slices.ContainsFunc(s.trees[:], func(t *tree) bool {
		text, _ := os.ReadFile(t.path(name))
		return bytes.Contains(text, []byte(" *testing.B"))
	})
}

// namesOf returns the names of some files of p, from both sides.
func (s *Sampler) namesOf(p *pair, paths func(*target) []string) map[string]bool {
	names := map[string]bool{}
	for side, t := range p.own {
		for _, path := range paths(t) {
			if name, inside := s.trees[side].name(path); inside {
				names[name] = true
			}
		}
	}
	return names
}

// mentionedFiles returns the last part of every string, as if it were a path,
// in the Go files whose names have the given suffix.
func (s *Sampler) mentionedFiles(names map[string]bool, suffix string) map[string]bool {
	mentioned := map[string]bool{}
	for name := range names {
		for _, t := range s.trees {
			if !strings.HasSuffix(name, suffix) {
				continue
			}
			for kind, text := range tokens(t.path(name)) {
				if kind == token.STRING {
					mentioned[path.Base(unquote(text))] = true
				}
			}
		}
	}
	return mentioned
}

// tokens yields the tokens and comments of a Go file, or nothing if it is missing.
func tokens(path string) iter.Seq2[token.Token, string] {
	return func(yield func(token.Token, string) bool) {
		text, _ := os.ReadFile(path)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(text)), text, nil, scanner.ScanComments)
		for _, kind, literal := s.Scan(); kind != token.EOF && yield(kind, literal); {
			_, kind, literal = s.Scan()
		}
	}
}
