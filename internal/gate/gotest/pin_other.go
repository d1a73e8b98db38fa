//go:build !linux

package gotest

import (
	"context"
	"os/exec"

	"github.com/onesort/onesort/internal/process"
)

// startPinned starts cmd wherever the system likes: only Linux is told where.
func startPinned(ctx context.Context, cmd *exec.Cmd) (func() error, error) {
	return process.Start(ctx, cmd)
}
