package process

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

const mib = 1 << 20

func TestPeakLeavesOutTheCaller(t *testing.T) {
	ballast := bytes.Repeat([]byte{1}, 100*mib)
	usage, err := Measure(t.Context(), exec.Command("true"))
	runtime.KeepAlive(ballast)
	if err != nil || usage.PeakRSS <= 0 || usage.PeakRSS > 20*mib {
		t.Errorf("true: %+v, %v; want a peak of a few megabytes", usage, err)
	}
}

func TestPeakOfABriefProcess(t *testing.T) {
	usage, err := Measure(t.Context(), exec.Command("dd", "if=/dev/zero", "of=/dev/null", "bs=30M", "count=1"))
	if err != nil || usage.PeakRSS < 30*mib || usage.PeakRSS > 40*mib || usage.CPU <= 0 {
		t.Errorf("%+v, %v; want a peak just over 30 MiB, and some CPU time", usage, err)
	}
}

func TestMemoryAddsUpATree(t *testing.T) {
	// dd has filled its buffer when head gets a byte, and cannot let go of it
	// while nothing more is read. Both stay so until the test ends them.
	const hold = `dd if=/dev/zero bs=40M count=1 2>/dev/null | { head -c 1; exec sleep 3600; }`
	cmd := exec.Command("sh", "-c", hold+" & "+hold+"; wait")
	ready, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	wait, err := Start(ctx, cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { cancel(); _ = wait() }()
	if _, err := io.ReadFull(ready, make([]byte, 2)); err != nil {
		t.Fatal(err)
	}
	if peak := treeRSS(strconv.Itoa(cmd.Process.Pid), status{}); peak < 78*mib || peak > 110*mib {
		t.Errorf("the peak is %d MiB, want just over 80", peak/mib)
	}
}

func TestProgramGetsItsSurroundings(t *testing.T) {
	var stdout, stderr strings.Builder
	cmd := exec.Command("sh", "-c", `cat; echo "$1" "$WORD" "$PWD"; echo oops >&2; exit 7`, "sh", `a "b" $c`)
	cmd.Env, cmd.Dir = append(os.Environ(), "WORD=word"), "/"
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("in\n"), &stdout, &stderr

	_, err := Measure(t.Context(), cmd)
	if exit, ok := errors.AsType[*Failure](err); !ok || exit.Status != 7 {
		t.Errorf("error %v, want exit status 7", err)
	}
	if want := "in\na \"b\" $c word /\n"; stdout.String() != want || stderr.String() != "oops\n" {
		t.Errorf("stdout %q, stderr %q; want %q and oops", stdout.String(), stderr.String(), want)
	}
}

func TestFailureQuotesStderr(t *testing.T) {
	for name, run := range runners {
		err := run(t.Context(), exec.Command("sh", "-c", "head -c 9000 /dev/zero >&2; echo oops >&2; exit 3"))
		if f, ok := errors.AsType[*Failure](err); !ok || f.Status != 3 || !strings.HasSuffix(f.Stderr, "oops") || len(f.Stderr) > 5000 {
			t.Errorf("%s: error %.80q, want status 3 and the end of stderr", name, err)
		}
	}
}

var runners = map[string]func(context.Context, *exec.Cmd) error{
	"Run":     Run,
	"Measure": func(ctx context.Context, cmd *exec.Cmd) error { _, err := Measure(ctx, cmd); return err },
}

func TestCancelKillsTheTree(t *testing.T) {
	for name, run := range runners {
		t.Run(name, func(t *testing.T) { testCancel(t, run) })
	}
}

func testCancel(t *testing.T, run func(context.Context, *exec.Cmd) error) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = r.Read(make([]byte, 1))
		cancel()
	}()
	cmd := exec.Command("sh", "-c", "sleep 3600 & echo; wait")
	cmd.Stdout = w
	if err := run(ctx, cmd); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want the context's", err)
	}

	// The pipe ends only once sleep, which holds it too, is gone.
	w.Close()
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("a descendant lives on: %v", err)
	}
}

func TestMissingProgram(t *testing.T) {
	if _, err := Measure(t.Context(), exec.Command("onesort-no-such-program")); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("error %v, want exec.ErrNotFound", err)
	}
}

func TestMeasureOn(t *testing.T) {
	var stdout strings.Builder
	cmd := exec.Command("nproc")
	cmd.Stdout = &stdout
	if _, err := MeasureOn(t.Context(), cmd, 1); err != nil || stdout.String() != "1\n" {
		t.Errorf("nproc says %q, error %v", &stdout, err)
	}
	if _, err := MeasureOn(t.Context(), cmd, runtime.NumCPU()+1); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("with more CPUs than there are: %v", err)
	}
}
