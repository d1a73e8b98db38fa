package gotest

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// checkOutBase writes the merge base of ref and HEAD into scratch, and returns
// the folder there that corresponds to dir. It goes through an index of its
// own, so the repository's files, index and list of work trees stay as they are.
func checkOutBase(ctx context.Context, dir, ref, scratch string) (baseDir, commit string, err error) {
	prefix, err := output(command(ctx, dir, "git", "rev-parse", "--show-prefix"))
	if err != nil {
		return "", "", err
	}
	commit, err = output(command(ctx, dir, "git", "merge-base", "--end-of-options", ref, "HEAD"))
	if err != nil {
		return "", "", fmt.Errorf("no merge base with %q (a shallow clone must first fetch it and its history): %w", ref, err)
	}
	top, err := output(command(ctx, dir, "git", "rev-parse", "--show-toplevel"))
	if err != nil {
		return "", "", err
	}

	tree := filepath.Join(scratch, "base")
	for _, args := range [][]string{
		{"-c", "core.splitIndex=false", "read-tree", commit},
		{"checkout-index", "--all", "--prefix=" + filepath.ToSlash(tree) + "/"},
	} {
		git := command(ctx, top, "git", args...)
		git.Env = append(git.Environ(), "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
		if _, err := output(git); err != nil {
			return "", "", err
		}
	}
	return filepath.Join(tree, prefix), commit, nil
}

func command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.WaitDelay = time.Second // in case a grandchild holds its output open
	return cmd
}

// output runs cmd. If it fails, the error quotes its standard error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args[:2], " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(stdout)), nil
}
