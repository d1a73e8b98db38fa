//go:build unix

package peers_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

func output(t *testing.T, p peers.Program, j job.Job) string {
	t.Helper()
	var out bytes.Buffer
	j.Stdout = &out
	if err := p.Run(t.Context(), j); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEnvironment(t *testing.T) {
	j := job.Job{
		Inputs: []string{"a $(b) 'c'", "d"}, OutputDir: "parts", Partitions: 3, Partitioner: job.Hash,
		Key: "id", Value: "3", KeyType: engines.Text, Reverse: true, KeepLine: true, Limit: new(int64(0)),
		Reduce: job.Sum, OutputSeparator: ":", Separator: ",", Header: new(false), Skip: 2, Thousands: ".",
		Missing: job.MissingZero, BadRows: "bad", MaxBadRows: "5%",
		Memory: 64 << 20, Workers: 7, Spill: engines.SpillOptions{Dir: "spill"},
	}
	p := peers.Exec(`env; printf 'ARG=%s\n' "$@"`)
	p.Ties = peers.EitherTies
	got := strings.Split(output(t, p.Fastest(), j), "\n")
	for _, want := range []string{
		"IN=a $(b) 'c'", "ARG=a $(b) 'c'", "ARG=d", "OUT=parts", "PARTITIONS=3", "PARTITIONER=hash",
		"KEY=id", "VALUE=3", "KEY_TYPE=text", "REVERSE=1", "KEEP_LINE=1", "LIMIT=0", "REDUCE=sum",
		"OUTPUT_SEPARATOR=:", "SEPARATOR=,", "HEADER=false", "SKIP=2", "THOUSANDS=.", "MISSING=zero",
		"BAD_ROWS=bad", "MAX_BAD_ROWS=5%", "MEMORY=67108864", "WORKERS=7", "TMPDIR=spill", "TIES=any",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("the program did not get %s", want)
		}
	}

	want := []peers.Feature{
		peers.TextKeys, peers.Columns, peers.Reverse, peers.Limit, peers.KeepLine, peers.Sum, peers.HashPartitions,
		peers.OutputSeparator, peers.MissingKeys, peers.BadRows, peers.Numbers, peers.Separators, peers.Header, peers.Folders,
	}
	if diff := cmp.Diff(want, peers.Needs(j)); diff != "" {
		t.Error(diff)
	}
}

func TestDefaultJob(t *testing.T) {
	t.Setenv("REVERSE", "1")
	t.Setenv("TIES", "any")
	p := peers.Exec(`test "$MEMORY" -gt 0 -a "$WORKERS" -gt 0 -a -d "$TMPDIR" && echo "$KEY_TYPE[$REVERSE$TIES]" $(cat "$IN") >"$OUT"`)
	if got := output(t, p, job.Job{Stdin: strings.NewReader("piped")}); got != "int[] piped\n" {
		t.Errorf("got %q", got)
	}
	if got := peers.Needs(job.Job{Inputs: []string{"in"}, Output: "out", Memory: 1 << 30, Workers: 2, SplitSize: 9}); len(got) > 0 {
		t.Errorf("a core job needs %v", got)
	}
	if got := p.Lacks(peers.Needs(job.Job{})...); !slices.Equal(got, []peers.Feature{peers.Pipes}) {
		t.Errorf("for a piped job it lacks %v", got)
	}
	if err := p.Run(t.Context(), job.Job{Reduce: &job.Reducer{}}); err == nil {
		t.Error("a Go reducer was not refused")
	}
}

func TestFailure(t *testing.T) {
	err := peers.Exec(`yes chatter | head -n 9999 >&2; echo the cause >&2; exit 2`).Run(t.Context(), job.Job{})
	failure, ok := errors.AsType[*peers.Failure](err)
	if !ok || failure.Status != 2 || !strings.HasSuffix(failure.Stderr, "the cause") || len(failure.Stderr) > 4096 {
		t.Errorf("got %v", err)
	}
}

func TestVersion(t *testing.T) {
	got, err := peers.Program{VersionCommand: `printf 'sorter 1.2\nCopyright\n'`}.Version(t.Context())
	if got != "sorter 1.2" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := (peers.Program{VersionCommand: "no-such-sorter"}).Version(t.Context()); !errors.Is(err, peers.ErrMissing) {
		t.Errorf("got %v, want ErrMissing", err)
	}
}

// The child holds a FIFO open, so the reader sees its end only once it is dead.
func TestChildrenAreStopped(t *testing.T) {
	for name, hang := range map[string]bool{"hung program": true, "stray child": false} {
		t.Run(name, func(t *testing.T) {
			fifo := filepath.Join(t.TempDir(), "fifo")
			if err := syscall.Mkfifo(fifo, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			command, want := `exec >"$OUT" 2>&1; trap '' TERM; sleep 600 & echo`, error(nil)
			if hang {
				command, want = command+"; wait", context.Canceled
			}
			result := make(chan error, 1)
			go func() { result <- peers.Exec(command).Run(ctx, job.Job{Output: fifo}) }()

			reader, err := os.Open(fifo)
			if err != nil {
				t.Fatal(err)
			}
			defer reader.Close()
			_ = reader.SetReadDeadline(time.Now().Add(time.Minute)) // not every system has it for a FIFO
			if _, err := reader.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			if hang {
				cancel()
			}
			if _, err := io.ReadAll(reader); err != nil {
				t.Errorf("the child lives on: %v", err)
			}
			if err := <-result; !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}
