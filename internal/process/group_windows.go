package process

import (
	"os"
	"os/exec"
	"strconv"
)

func startGroup(*exec.Cmd) {}

// killGroup can fail only if the leader has gone already.
func killGroup(leader *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}

// killStrays does nothing: taskkill finds children only through a live parent.
func killStrays(*os.Process) {}
