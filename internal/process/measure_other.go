//go:build !linux

package process

import (
	"context"
	"os/exec"
	"time"
)

func measure(ctx context.Context, cmd *exec.Cmd, _ int) (Usage, error) {
	start := time.Now()
	err := Run(ctx, cmd)
	wall, state := time.Since(start), cmd.ProcessState
	if state == nil {
		return Usage{}, err
	}
	return Usage{Wall: wall, CPU: state.UserTime() + state.SystemTime(), PeakRSS: peakRSS(state)}, err
}
