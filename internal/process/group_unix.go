//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

func startGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// killGroup can fail only if the group has gone already.
func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// killStrays ends what the leader has left running. A group's id is not
// reused while it has members.
func killStrays(leader *os.Process) { killGroup(leader) }
