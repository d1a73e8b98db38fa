//go:build !linux

package gotest

import "os/exec"

// startPinned starts cmd wherever the system likes: only Linux is told where.
func startPinned(cmd *exec.Cmd) error { return cmd.Start() }
