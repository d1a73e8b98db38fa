// Package process runs other programs, and measures what they cost.
//
// Each runs in a process group of its own, so that it can be ended together
// with all that it started. That puts it out of reach of the terminal's Ctrl-C:
// a command must cancel the context on a signal.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// A Failure is the error of a program that ran and did not succeed.
type Failure struct {
	Status int    // its exit status, or -1 if a signal ended it
	Stderr string // the last few kilobytes, unless the caller took that stream
}

func (f *Failure) Error() string {
	outcome := fmt.Sprintf("exit status %d", f.Status)
	if f.Status < 0 {
		outcome = "ended by a signal"
	}
	return strings.TrimSuffix(outcome+": "+f.Stderr, ": ")
}

// Run runs cmd, which must come from [exec.Command], and waits for it. An exit
// status other than 0 is a [*Failure]. If ctx ends first, the program is killed
// and the error is ctx's. Either way, none of its children lives on.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	wait, err := Start(ctx, cmd)
	if err != nil {
		return err
	}
	return wait()
}

// Output is [Run], and returns the program's standard output, trimmed of spaces.
func Output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var stdout strings.Builder
	cmd.Stdout = &stdout
	err := Run(ctx, cmd)
	return strings.TrimSpace(stdout.String()), err
}

// Start is the first half of [Run]. The caller must call wait, once.
func Start(ctx context.Context, cmd *exec.Cmd) (wait func() error, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	stderr := prepare(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { killGroup(cmd.Process) })
	return func() error {
		err := cmd.Wait()
		stop()
		killStrays(cmd.Process)
		return outcome(ctx, err, stderr)
	}, nil
}

// prepare gives cmd its group, and keeps its standard error if nobody else does.
func prepare(cmd *exec.Cmd) *Tail {
	stderr := new(Tail)
	if cmd.Stderr == nil {
		cmd.Stderr = stderr
	}
	cmd.WaitDelay = 5 * time.Second // a stray child may hold the streams open
	startGroup(cmd)
	return stderr
}

// outcome turns the error of a wait into that of [Run].
func outcome(ctx context.Context, err error, stderr *Tail) error {
	switch exit, failed := errors.AsType[*exec.ExitError](err); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case failed:
		return &Failure{exit.ExitCode(), string(bytes.TrimSpace(*stderr))}
	}
	return err
}

// A Tail keeps the last few kilobytes that are written to it.
type Tail []byte

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 4 << 10
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-keep, 0):]
	return len(p), nil
}

// Usage is the cost of a process and its descendants.
type Usage struct {
	Wall time.Duration
	CPU  time.Duration // user and system time together

	// PeakRSS is the most memory, in bytes, that was resident at once. On
	// Linux the processes of a tree are added up, and the caller's own size
	// has no part in it. On macOS it is that of the largest process, and
	// elsewhere it is 0.
	PeakRSS int64
}

// Measure is [Run], and also returns what the program cost, even if it failed.
// It heeds only cmd's Path, Args, Env, Dir and three streams.
func Measure(ctx context.Context, cmd *exec.Cmd) (Usage, error) { return MeasureOn(ctx, cmd, 0) }

// MeasureOn is [Measure] with the program kept to so many CPUs, unless that is
// 0. Its error is [errors.ErrUnsupported] off Linux, and if there are fewer.
func MeasureOn(ctx context.Context, cmd *exec.Cmd, cpus int) (Usage, error) {
	if err := errors.Join(cmd.Err, ctx.Err()); err != nil {
		return Usage{}, err
	}
	if cpus > 0 && (runtime.GOOS != "linux" || cpus > runtime.NumCPU()) {
		return Usage{}, errors.ErrUnsupported
	}
	return measure(ctx, cmd, cpus)
}
