package gotest

import (
	"context"
	"strings"

	"github.com/onesort/onesort/internal/gate"
)

// History returns the base, the commits that lead from it to HEAD, and last any
// uncommitted edits. A merge stands for all the commits that it brings in.
func (s *Sampler) History(ctx context.Context) ([]gate.Commit, error) {
	log, err := s.repo.git(ctx, "rev-list", "--reverse", "--first-parent", "--no-commit-header", "--format=%H %s", s.Commit+"..HEAD")
	if err != nil {
		return nil, err
	}
	history := []gate.Commit{{ID: s.Commit}}
	for line := range strings.Lines(log) {
		id, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		// A branch's commits from before it merged the base are not after the base.
		if _, err := s.repo.git(ctx, "merge-base", "--is-ancestor", s.Commit, id); err == nil {
			history = append(history, gate.Commit{ID: id, Subject: subject})
		}
	}
	edited, err := s.repo.diff(ctx, s.scratch, "HEAD")
	if len(edited) > 0 || s.buildsUntracked || len(history) == 1 {
		history = append(history, gate.Commit{Subject: "(uncommitted edits)"})
	}
	return history, err
}
