package process

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

const mib = 1 << 20

// hold is a pipeline that keeps 40 MiB resident for a while: dd cannot let go
// of its buffer while nothing reads the pipe.
const hold = `dd if=/dev/zero bs=40M count=1 2>/dev/null | sleep 1`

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

func TestPeakAddsUpATree(t *testing.T) {
	usage, err := Measure(t.Context(), exec.Command("sh", "-c", hold+" & "+hold+"; wait"))
	if err != nil || usage.PeakRSS < 78*mib || usage.PeakRSS > 110*mib || usage.Wall < time.Second {
		t.Errorf("%+v, %v; want a peak just over 80 MiB, and a second or more", usage, err)
	}
}

func TestProgramGetsItsSurroundings(t *testing.T) {
	var stdout, stderr strings.Builder
	cmd := exec.Command("sh", "-c", `cat; echo "$1" "$WORD" "$PWD"; echo oops >&2; exit 7`, "sh", `a "b" $c`)
	cmd.Env, cmd.Dir = append(os.Environ(), "WORD=word"), "/"
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("in\n"), &stdout, &stderr

	_, err := Measure(t.Context(), cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 7 {
		t.Errorf("error %v, want exit status 7", err)
	}
	if want := "in\na \"b\" $c word /\n"; stdout.String() != want || stderr.String() != "oops\n" {
		t.Errorf("stdout %q, stderr %q; want %q and oops", stdout.String(), stderr.String(), want)
	}
}

func TestCancelKillsTheTree(t *testing.T) {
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
	cmd := exec.Command("sh", "-c", "sleep 60 & echo; wait")
	cmd.Stdout = w
	if _, err := Measure(ctx, cmd); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want the context's", err)
	}

	// The pipe ends only once sleep, which holds it too, is gone.
	w.Close()
	_ = r.SetReadDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.ReadAll(r); err != nil {
		t.Errorf("a descendant lives on: %v", err)
	}
}

func TestMissingProgram(t *testing.T) {
	if _, err := Measure(t.Context(), exec.Command("onesort-no-such-program")); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("error %v, want exec.ErrNotFound", err)
	}
}
