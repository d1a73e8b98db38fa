package peers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/job"
)

// ErrMissing is wrapped by the error of a program that is not installed.
var ErrMissing = errors.New("not installed")

// A Failure is the error of a program that ran and did not succeed.
type Failure struct {
	Status int    // its exit status, or -1 if a signal ended it
	Stderr string // the last few kilobytes
}

func (f *Failure) Error() string { return (*process.Failure)(f).Error() }

// Version runs p's version command and returns the first line that it prints,
// or "" if p has no such command. If it fails, the error wraps [ErrMissing].
func (p Program) Version(ctx context.Context) (string, error) {
	if p.VersionCommand == "" {
		return "", nil
	}
	out, err := process.Output(ctx, p.shell(p.VersionCommand, nil))
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil && p.install != "" {
		return "", fmt.Errorf("%s is %w: run %s", p.Name, ErrMissing, p.install)
	} else if err != nil {
		return "", fmt.Errorf("%s is %w: its version command gave %w", p.Name, ErrMissing, err)
	}
	line, _, _ := strings.Cut(out, "\n")
	return strings.TrimSpace(line), nil
}

// Cmd returns the unstarted command that has p do j, whether or not p has the
// features for it. j.Memory is meant as a cap on the whole program, and
// j.Spill.Dir is its TMPDIR. j.Stdin and j.Stdout are connected if not nil.
func (p Program) Cmd(j job.Job) (*exec.Cmd, error) {
	env, err := environment(j, p.Ties)
	if err != nil {
		return nil, err
	}
	cmd := p.shell(p.Command, inputs(j))
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdin, cmd.Stdout = j.Stdin, j.Stdout
	return cmd, nil
}

// Run has p do j, as [Program.Cmd] describes. An exit status other than 0 is
// a [*Failure].
//
// When ctx ends, the program is killed with its children, and the error is
// ctx's. It runs out of reach of the terminal's Ctrl-C, so a command should
// cancel ctx on a signal.
func (p Program) Run(ctx context.Context, j job.Job) error {
	cmd, err := p.Cmd(j)
	if err != nil {
		return err
	}
	err = process.Run(ctx, cmd)
	if failure, ok := errors.AsType[*process.Failure](err); ok {
		return (*Failure)(failure)
	}
	return err
}

func (p Program) shell(script string, args []string) *exec.Cmd {
	cmd := exec.Command("sh", append([]string{"-c", script, p.Name}, args...)...)
	cmd.Env = slices.Concat(os.Environ(), p.Env)
	return cmd
}
