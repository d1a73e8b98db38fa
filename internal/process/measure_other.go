//go:build !linux

package process

import (
	"context"
	"os/exec"
	"time"
)

func measure(ctx context.Context, model *exec.Cmd) (Usage, error) {
	cmd := adopt(exec.CommandContext(ctx, model.Path, model.Args[1:]...), model)
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	state := cmd.ProcessState
	if state == nil {
		return Usage{}, err
	}
	return Usage{Wall: wall, CPU: state.UserTime() + state.SystemTime(), PeakRSS: peakRSS(state)}, err
}
