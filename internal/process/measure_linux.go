package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Linux counts the memory that a process had before exec in its peak, so a
// child of ours would never seem smaller than we are. The program is therefore
// forked by a shell, which is tiny. The shell reports the fork's id on
// descriptor 4 and exits, leaving the fork to us. The fork waits for a line on
// descriptor 3 before it becomes the program, so none of this is timed.
const launcher = `exec 5<&0
(read -r _ <&3 && exec "$@" 3<&-) <&5 4>&- 5<&- &
echo $! >&4`

func measure(ctx context.Context, model *exec.Cmd, cpus int) (Usage, error) {
	held, release, err := os.Pipe()
	if err != nil {
		return Usage{}, err
	}
	defer held.Close()
	defer release.Close()

	args := append([]string{"-c", launcher, "sh", model.Path}, model.Args[1:]...)
	shell := exec.Command("/bin/sh", args...)
	shell.Env, shell.Dir = model.Env, model.Dir
	shell.Stdin, shell.Stdout, shell.Stderr = model.Stdin, model.Stdout, model.Stderr
	stderr := prepare(shell)
	program, err := launch(shell, held)
	if err != nil {
		return Usage{}, err
	}
	// The group's id cannot be reused until the shell is waited for.
	killTree := func() { killGroup(shell.Process) }
	stopKilling := context.AfterFunc(ctx, killTree)
	treePeak := watchTree(program.Pid)
	pinErr := pin(program.Pid, cpus)

	start := time.Now()
	if _, err := release.WriteString("\n"); err != nil || pinErr != nil {
		killTree()
	}
	state, err := program.Wait()
	stopKilling()
	killTree()
	waitErr := shell.Wait()
	usage := Usage{Wall: time.Since(start), PeakRSS: treePeak()}
	if err := cmp.Or(err, pinErr); err != nil {
		return Usage{}, err
	}

	usage.CPU = state.UserTime() + state.SystemTime()
	usage.PeakRSS = max(usage.PeakRSS, int64(state.SysUsage().(*syscall.Rusage).Maxrss)<<10) //nolint:unconvert // int32 on 32-bit systems
	if !state.Success() {
		waitErr = &exec.ExitError{ProcessState: state}
	}
	return usage, outcome(ctx, waitErr, stderr)
}

// pin keeps a process, and all that it starts, to the first n of its CPUs.
func pin(pid, n int) error {
	if n == 0 {
		return nil
	}
	var set unix.CPUSet
	if err := unix.SchedGetaffinity(pid, &set); err != nil {
		return os.NewSyscallError("sched_getaffinity", err)
	}
	for cpu := 64*len(set) - 1; set.Count() > n; cpu-- {
		set.Clear(cpu)
	}
	return os.NewSyscallError("sched_setaffinity", unix.SchedSetaffinity(pid, &set))
}

// reaping is held while this process takes in its descendants' orphans.
var reaping sync.Mutex

// launch starts the launcher shell and returns its fork, by then our child.
func launch(shell *exec.Cmd, held *os.File) (*os.Process, error) {
	ids, report, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer ids.Close()
	defer report.Close()

	reaping.Lock()
	defer reaping.Unlock()
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, os.NewSyscallError("prctl", err)
	}
	defer func() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0) }()

	shell.ExtraFiles = []*os.File{held, report}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	report.Close()
	var pid int
	_, scanErr := fmt.Fscan(ids, &pid)
	if err := cmp.Or(scanErr, awaitExit(shell.Process.Pid)); err != nil {
		return nil, errors.Join(fmt.Errorf("launching through sh: %w", err), shell.Wait())
	}
	return os.FindProcess(pid)
}

// awaitExit waits for a child to exit, and leaves it to be waited for again.
func awaitExit(pid int) error {
	for {
		err := unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
