package gotest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/onesort/onesort/internal/gate"
)

// A change is the two trees that are compared.
type change struct {
	trees   [2]*tree // by side
	work    *tree
	space   workspace
	changed []string // the files that differ

	copies          int
	buildsUntracked bool // the new side needs files that git does not track

	// Folders of the go command, which a CI system may keep in the work tree.
	goEnv struct{ GOWORK, GOMODCACHE, GOROOT string }
}

// checkOut prepares both trees, and returns the packages that were asked for.
func (s *Sampler) checkOut(ctx context.Context, config Config) (targets [2][]*target, err error) {
	work, untracked, err := s.repo.workTree(ctx)
	if err != nil {
		return targets, err
	}
	s.work = work
	if err := s.findWorkspace(ctx); err != nil {
		return targets, err
	}
	if s.Commit, err = s.repo.mergeBase(ctx, config.Base); err != nil {
		return targets, err
	}
	commits := slices.DeleteFunc([]string{s.Commit, config.Head}, func(commit string) bool { return commit == "" })
	if s.changed, err = s.repo.diff(ctx, s.scratch, commits...); err != nil {
		return targets, err
	}
	s.trees[gate.New] = work
	for side, commit := range commits {
		if s.trees[side], err = s.repo.checkOut(ctx, commit, s.newRoot(gate.Side(side))); err != nil {
			return targets, err
		}
		if err := s.trees[side].relocate(work, s.space, s.repo.prefix); err != nil {
			return targets, err
		}
	}
	if targets, err = s.listBoth(ctx, config.Packages); err != nil || config.Head != "" {
		return targets, err
	}

	built := s.untrackedSources(targets[gate.New])
	if s.buildsUntracked = len(built) > 0; len(s.changed)+len(built) == 0 {
		return targets, fmt.Errorf("there is no change to judge: the work tree is the same as %.12s, its merge base with %s. "+
			"To judge what is already merged, name an earlier commit, such as --base HEAD~1 or the last release's tag", s.Commit, config.Base)
	}
	untracked = slices.DeleteFunc(append(untracked, built...), func(name string) bool {
		return s.isForeign(work.path(name)) || work.path(name) == s.space.path || work.path(name) == s.space.path+".sum"
	})
	work.files = append(work.files, untracked...)
	s.changed = slices.Compact(slices.Sorted(slices.Values(append(s.changed, untracked...))))
	return targets, nil
}

// newRoot names a folder for a copy. All have paths of one length, because the
// paths of source files are compiled in, and a logger's cost depends on them.
func (s *Sampler) newRoot(side gate.Side) string {
	s.copies++
	return filepath.Join(s.scratch, fmt.Sprintf("%v%03d", side, s.copies))
}

func (s *Sampler) findWorkspace(ctx context.Context) error {
	env, err := output(ctx, command(s.work.path(s.repo.prefix), "go", "env", "-json", "GOWORK", "GOMODCACHE", "GOROOT"))
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(env), &s.goEnv); err != nil {
		return err
	}
	s.work.gowork = "off"
	if path := s.goEnv.GOWORK; path != "" && path != "off" {
		path = filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
		name, _ := s.work.name(path)
		s.work.gowork, s.space = path, workspace{path: path, shared: !slices.Contains(s.work.files, name)}
	}
	return nil
}

// listBoth lists both sides, and checks that each pattern names something.
func (s *Sampler) listBoth(ctx context.Context, packages []string) (targets [2][]*target, err error) {
	patterns, err := cleanPatterns(s.work.path(s.repo.prefix), packages)
	if err != nil {
		return targets, err
	}
	for side, t := range s.trees {
		if targets[side], err = s.listAndVerify(ctx, t, patterns); err != nil {
			return targets, &gate.BuildError{Side: gate.Side(side), Err: err}
		}
	}
	for _, pattern := range patterns {
		named := slices.DeleteFunc(slices.Concat(targets[:]...), func(p *target) bool { return !slices.Contains(p.patterns, pattern) })
		if len(named) == 0 {
			err = errors.Join(err, fmt.Errorf("%s matches no package on either side", pattern))
		} else if !slices.ContainsFunc(named, func(p *target) bool { return len(p.functions) > 0 }) {
			s.notes = append(s.notes, pattern+" has no benchmarks")
		}
	}
	return targets, err
}

// listAndVerify is list, and proves that a copy takes no source file from the
// work tree. That would put the change on both sides.
func (s *Sampler) listAndVerify(ctx context.Context, t *tree, patterns []string) ([]*target, error) {
	targets, err := s.list(ctx, t, patterns)
	if err != nil || t == s.work {
		return targets, err
	}
	seen := map[string]bool{}
	for _, p := range targets {
		for _, path := range p.sources {
			if seen[path] {
				continue
			}
			seen[path] = true
			if name, inside := s.work.name(resolve(path)); inside && !s.isForeign(resolve(path)) {
				return nil, fmt.Errorf("%s would be built with %s from the work tree; look for a symbolic link, or for -modfile in GOFLAGS", p.importPath, name)
			}
		}
	}
	return targets, nil
}

// isForeign reports whether a path is no part of the user's code, wherever it lies.
func (s *Sampler) isForeign(path string) bool {
	return slices.ContainsFunc([]string{s.scratch, s.goEnv.GOMODCACHE, s.goEnv.GOROOT}, func(root string) bool {
		_, inside := (&tree{root: root}).name(path)
		return inside
	})
}

// untrackedSources names the files that the new side is built from, and that
// git does not track, whether or not it ignores them.
func (s *Sampler) untrackedSources(targets []*target) []string {
	known := map[string]bool{}
	for _, name := range s.work.files {
		known[name] = true
	}
	var names []string
	for _, p := range targets {
		for _, path := range p.sources {
			if name, inside := s.work.name(path); inside && !known[name] && !s.isForeign(path) {
				names, known[name] = append(names, name), true
			}
		}
	}
	return names
}
