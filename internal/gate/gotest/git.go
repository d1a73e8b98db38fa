package gotest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/onesort/onesort/internal/process"
)

// A repository is only ever read: commands that would write git's index get an
// index of their own.
type repository struct {
	top    string // with symbolic links resolved
	prefix string // leads from top to the folder that the gate runs in
}

func openRepository(ctx context.Context, dir string) (repository, error) {
	paths, err := output(ctx, command(dir, "git", "rev-parse", "--show-toplevel", "--show-prefix"))
	if err != nil {
		return repository{}, err
	}
	top, prefix, _ := strings.Cut(paths, "\n")
	top, err = filepath.EvalSymlinks(top)
	return repository{top, prefix}, err
}

func (r repository) git(ctx context.Context, args ...string) (string, error) {
	return output(ctx, command(r.top, "git", args...))
}

// gitWithIndex runs git with the index file at path.
func (r repository) gitWithIndex(ctx context.Context, path string, args ...string) (string, error) {
	cmd := command(r.top, "git", append([]string{"-c", "core.splitIndex=false"}, args...)...)
	cmd.Env = append(cmd.Environ(), "GIT_INDEX_FILE="+path)
	return output(ctx, cmd)
}

func (r repository) mergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.git(ctx, "merge-base", "--end-of-options", ref, "HEAD")
	if err != nil {
		return "", fmt.Errorf("no merge base with %q (a shallow clone must first fetch it and its history): %w", ref, err)
	}
	return commit, nil
}

// checkOut writes the files of a commit into the new folder root.
func (r repository) checkOut(ctx context.Context, commit, root string) (*tree, error) {
	index := root + ".index"
	if _, err := r.gitWithIndex(ctx, index, "read-tree", commit); err != nil {
		return nil, err
	}
	if _, err := r.gitWithIndex(ctx, index, "checkout-index", "--all", "--prefix="+filepath.ToSlash(root)+"/"); err != nil {
		return nil, err
	}
	files, err := r.gitWithIndex(ctx, index, "ls-files", "-z")
	return &tree{root: root, files: splitNames(files)}, err
}

// workTree returns the tracked files as they are now, and apart from them the
// untracked ones that git does not ignore.
func (r repository) workTree(ctx context.Context) (work *tree, untracked []string, err error) {
	tracked, err := r.git(ctx, "ls-files", "-z")
	if err != nil {
		return nil, nil, err
	}
	others, err := r.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return &tree{root: r.top, files: splitNames(tracked)}, splitNames(others), err
}

// diff names the tracked files that differ between two commits, or between one
// and the work tree. It puts a copy of the index in scratch.
func (r repository) diff(ctx context.Context, scratch string, commits ...string) ([]string, error) {
	index, err := r.git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return nil, err
	}
	ours := filepath.Join(scratch, "work.index")
	if err := errors.Join(os.RemoveAll(ours), copyFile(ours, index)); err != nil {
		return nil, err
	}
	// Git compares the contents of any file that is as new as the index.
	if info, err := os.Stat(index); err == nil {
		_ = os.Chtimes(ours, info.ModTime(), info.ModTime())
	}
	args := append([]string{"-c", "diff.autoRefreshIndex=true", "diff", "-z", "--name-only", "--no-renames"}, commits...)
	names, err := r.gitWithIndex(ctx, ours, append(args, "--")...)
	return splitNames(names), err
}

func splitNames(names string) []string {
	return strings.FieldsFunc(names, func(r rune) bool { return r == 0 })
}

func command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	return cmd
}

func output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	stdout, err := process.Output(ctx, cmd)
	if err != nil {
		return "", fmt.Errorf("%s: %w", filepath.Base(cmd.Args[0]), err)
	}
	return stdout, nil
}
