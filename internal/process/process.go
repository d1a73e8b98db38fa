// Package process runs one fresh process and reports what its whole tree cost.
package process

import (
	"context"
	"os/exec"
	"time"
)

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

// Measure runs the program that cmd describes and waits for it. It heeds
// cmd's Path, Args, Env, Dir and three streams; cmd itself is never started.
//
// A program that fails gives its usage and an [*exec.ExitError]. If ctx ends
// first, the program is killed, on Linux with all that it started, and the
// error is ctx's.
func Measure(ctx context.Context, cmd *exec.Cmd) (Usage, error) {
	if cmd.Err != nil {
		return Usage{}, cmd.Err
	}
	if err := ctx.Err(); err != nil {
		return Usage{}, err
	}
	usage, err := measure(ctx, cmd)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return usage, err
}

// streamGrace bounds the wait for a stream that a stray process holds open.
const streamGrace = 5 * time.Second

// adopt gives cmd the surroundings of model.
func adopt(cmd, model *exec.Cmd) *exec.Cmd {
	cmd.Env, cmd.Dir = model.Env, model.Dir
	cmd.Stdin, cmd.Stdout, cmd.Stderr = model.Stdin, model.Stdout, model.Stderr
	cmd.WaitDelay = streamGrace
	return cmd
}
