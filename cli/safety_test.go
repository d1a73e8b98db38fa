//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/onesort/onesort/job/storage/storagetest"
)

// shuffledVisits returns n rows with the keys 0 to n-1, and their sorted output.
func shuffledVisits(n int) (rows, sorted string) {
	var input strings.Builder
	output := make([]string, n)
	for id := range n {
		key := id * 7919 % n // a prime, so each key comes once
		fmt.Fprintf(&input, "%d\t%d\n", id, key)
		output[key] = fmt.Sprintf("%d\t%d\n", key, id)
	}
	return input.String(), strings.Join(output, "")
}

// spillEarly makes the external engine spill every few thousand rows.
const spillEarly = "--temp-dir tmp -D mapreduce.task.io.sort.mb=1 -D mapreduce.map.sort.spill.percent=0.01"

// A shell runs scripts in which $SORT is the sort command with one engine.
type shell struct {
	*testing.T
	engine string
}

func inShellWithEachEngine(t *testing.T, files storagetest.Files, test func(shell)) {
	for _, engine := range []string{"inmem", "external", "parallel"} {
		t.Run(engine, func(t *testing.T) {
			files.Enter(t)
			test(shell{t, engine})
		})
	}
}

func (s shell) command(script string) (*exec.Cmd, *bytes.Buffer) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(s.Context(), "sh", "-c", script)
	cmd.Env = append(os.Environ(), "SORT=onesort sort --engine "+s.engine)
	cmd.Stderr = &stderr
	return cmd, &stderr
}

func (s shell) succeeds(script string) string {
	s.Helper()
	cmd, stderr := s.command(script)
	stdout, err := cmd.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, stderr)
	}
	return string(stdout)
}

func (s shell) fails(script, message string) {
	s.Helper()
	cmd, stderr := s.command(script)
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), message) {
		s.Errorf("%s: %v, %q; want status 2 and %q", script, err, stderr, message)
	}
}

func (s shell) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s shell) wantFiles(want storagetest.Files) {
	s.Helper()
	if got := storagetest.Snapshot(s); !maps.Equal(got, want) {
		s.Errorf("got files %.40q, want %.40q", got, want)
	}
}

func TestOutputOverInput(t *testing.T) {
	rows, sorted := shuffledVisits(30_000)
	inShellWithEachEngine(t, storagetest.Files{"a": rows, "b": rows, "c": rows, "tmp/": ""}, func(s shell) {
		s.succeeds("chmod 640 a && ln -s b link")
		s.succeeds("$SORT a -o a " + spillEarly + " && $SORT b -o link && $SORT -o c < c")
		s.wantFiles(storagetest.Files{"a": sorted, "b": sorted, "c": sorted, "link": "-> b", "tmp/": ""})
		if listing := s.succeeds("ls -l a"); !strings.HasPrefix(listing, "-rw-r-----") {
			s.Errorf("permissions are lost: %s", listing)
		}
	})
}

func TestFIFOsAndDevices(t *testing.T) {
	rows, sorted := shuffledVisits(30_000)
	inShellWithEachEngine(t, storagetest.Files{"in": rows}, func(s shell) {
		got := s.succeeds("mkfifo from to; cat in > from & cat to & $SORT from -o to && wait && test -p to")
		if got != sorted {
			s.Errorf("got %d bytes through the FIFOs, want %d", len(got), len(sorted))
		}
		if got := s.succeeds("echo top > log; $SORT in -o /dev/stdout >> log; cat log"); got != "top\n"+sorted {
			s.Errorf("appending through /dev/stdout gives %.40q", got)
		}
	})
}

// A limit on the size of files makes real writes fail, as a full disk does.
func TestFullDisk(t *testing.T) {
	rows, _ := shuffledVisits(200_000)
	files := storagetest.Files{
		"in": rows, "spoiled": rows + strings.Repeat("a\t2.5\n", 10_000), "tmp/": "",
		"out": "earlier", "out.gz": "earlier", "bad": "earlier", "dir/part-r-00000": "earlier",
	}
	inShellWithEachEngine(t, files, func(s shell) {
		const limited = "ulimit -f 100; exec $SORT "
		s.fails(limited+"in -o out", "out: file too large")
		s.fails(limited+"in -o out.gz", "out.gz: file too large")
		s.fails(limited+"in --output-dir dir --overwrite --partitions 2", "dir/part-r-00000: file too large")
		s.fails(limited+"in --output-dir dir --overwrite --partitions 2 --partitioner hash --temp-dir tmp", "in tmp: file too large")
		s.fails(limited+"spoiled --bad-rows bad --max-bad-rows 50%", "bad: file too large")
		if s.engine == "external" {
			s.fails(limited+"in -o out "+spillEarly, "in tmp: file too large")
		}
		if _, err := os.Stat("/dev/full"); err == nil {
			s.fails("$SORT in > /dev/full", "stdout: no space left on device")
		}
		s.wantFiles(files)
	})
}

func TestSignalInMidRun(t *testing.T) {
	rows, _ := shuffledVisits(300_000) // more than the pipe and the read-ahead hold
	files := storagetest.Files{"out": "earlier", "dir/part-r-00000": "earlier", "tmp/": ""}
	inShellWithEachEngine(t, files, func(s shell) {
		for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
			if signal.Ignored(sig) {
				continue // as INT is in a shell's background job, and so in its children
			}
			for _, output := range []string{"-o out", "--output-dir dir --overwrite"} {
				cmd, stderr := s.command("exec $SORT " + output + " " + spillEarly)
				stdin, err := cmd.StdinPipe()
				s.must(err)
				s.must(cmd.Start())
				_, err = io.WriteString(stdin, rows)
				s.must(err)
				s.signalAndWait(cmd, sig, stderr)
				if sig == syscall.SIGKILL { // what was staged waits for the next run
					s.fails("printf 'a\\t1\\nb\\t2.5\\n' | $SORT "+output, "stdin:2:")
				}
				s.wantFiles(files)
			}
		}
	})
}

func (s shell) signalAndWait(cmd *exec.Cmd, sig syscall.Signal, stderr *bytes.Buffer) {
	s.Helper()
	s.must(cmd.Process.Signal(sig))
	err := cmd.Wait()
	status := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signal() != sig || stderr.Len() > 0 {
		s.Errorf("after %v: %v, %q", sig, err, stderr)
	}
}

func TestReaderThatStopsReading(t *testing.T) {
	rows, _ := shuffledVisits(300_000)
	inShellWithEachEngine(t, storagetest.Files{"in": rows}, func(s shell) {
		start := func() (*exec.Cmd, io.Closer, *bytes.Buffer) {
			cmd, stderr := s.command("exec $SORT in")
			stdout, err := cmd.StdoutPipe()
			s.must(err)
			s.must(cmd.Start())
			_, err = stdout.Read(make([]byte, 1))
			s.must(err)
			return cmd, stdout, stderr
		}
		cmd, _, stderr := start()
		s.signalAndWait(cmd, syscall.SIGTERM, stderr)

		cmd, stdout, stderr := start()
		s.must(stdout.Close())
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != signalled+int(syscall.SIGPIPE) || stderr.Len() > 0 {
			s.Errorf("a closed pipe gives %v, %q", err, stderr)
		}
	})
}

func TestFewDescriptors(t *testing.T) {
	rows, sorted := shuffledVisits(40_000)
	files := storagetest.Files{"tmp/": ""}
	for lines := range slices.Chunk(slices.Collect(strings.Lines(rows)), 20) {
		files[fmt.Sprintf("in/%d/%d", len(files)%7, len(files))] = strings.Join(lines, "")
	}
	files.Enter(t)
	const limited = "ulimit -n 32; exec $SORT --workers 16 --counters "
	for _, engine := range []string{"inmem", "external", "parallel"} {
		s := shell{t, engine}
		s.succeeds(limited + "in --output-dir out --overwrite --partitions 300")
		if got := s.succeeds("cat out/part-*"); got != sorted {
			t.Errorf("%s: the parts hold %d bytes, want %d", engine, len(got), len(sorted))
		}
		s.succeeds(limited + "in --output-dir out --overwrite --partitions 200 --partitioner hash")
		if parts, _ := filepath.Glob("out/part-*"); len(parts) != 200 || s.succeeds("sort -n out/part-*") != sorted {
			t.Errorf("%s: the %d hashed parts are wrong", engine, len(parts))
		}
	}

	got := shell{t, "external"}.succeeds(limited + "in --temp-dir tmp 2> counters -D mapreduce.task.io.sort.mb=1 " +
		"-D mapreduce.map.sort.spill.percent=0.00001 -D mapreduce.input.fileinputformat.split.maxsize=100")
	counters, _ := os.ReadFile("counters")
	if got != sorted || !regexp.MustCompile(`Disk runs=[2-9]\d{3}`).Match(counters) {
		t.Errorf("got %d bytes, want %d from thousands of runs\n%s", len(got), len(sorted), counters)
	}
}

func TestOutputsThroughOpenDescriptors(t *testing.T) {
	const sorted, badRow = "1\tb\n2\ta\n", "\tc\t2.5\n"
	storagetest.Files{"in": "a\t2\nb\t1\n", "spoiled": "a\t2\nb\t1\nc\t2.5\n"}.Enter(t)
	s := shell{t, "auto"}
	s.succeeds("ln -s /dev/stdout link; ln -s /dev/fd fds; ln -s link link2")
	for _, name := range []string{"/dev/stdout", "/dev/fd/1", "/dev/../dev//stdout", "link", "link2", "fds/1"} {
		if got := s.succeeds("{ $SORT in -o " + name + "; $SORT in; } > out; $SORT in -o " + name + " >> out; cat out"); got != sorted+sorted+sorted {
			t.Errorf("three jobs through %s leave %q", name, got)
		}
	}

	const spoiled = "$SORT spoiled --max-bad-rows 1 "
	if log := s.succeeds(spoiled + "--bad-rows /dev/stderr -o out 2> log; cat log"); !strings.HasPrefix(log, "spoiled:3:") ||
		!strings.Contains(log, badRow) || !strings.Contains(log, "set aside") {
		t.Errorf("the log is %q", log)
	}
	for _, clash := range []string{
		"--bad-rows res > res", "--bad-rows res -o - >> res", "--bad-rows res -o /dev/stdout > res",
		"--bad-rows /dev/stdout -o res > res", "--bad-rows /dev/stdout > res", "--bad-rows /dev/fd/3 > res 3> res",
	} {
		s.fails(spoiled+clash, "are the same file")
	}
	s.fails(spoiled+"--bad-rows /dev/stdout -o out >> spoiled", "would replace the input")
	s.succeeds(spoiled + "--bad-rows /dev/null > /dev/null")
}

// unshared runs a script as an ordinary user, or as root with mounts of its own.
func (s shell) unshared(flags, script string) string {
	s.Helper()
	if err := exec.Command("sh", "-c", "unshare "+flags+" true").Run(); err != nil {
		s.Skip("needs Linux's user namespaces: ", err)
	}
	return "unshare " + flags + " sh -c '" + script + "'"
}

func TestReadOnlyOutputIsNotReplaced(t *testing.T) {
	files := storagetest.Files{"in": "a\t1\n", "out": "earlier", "dir/part-r-00000": "earlier"}
	files.Enter(t)
	s := shell{t, "auto"}
	s.succeeds("chmod a-w out dir/part-r-00000")
	for _, output := range []string{"-o out", "--bad-rows out", "--output-dir dir --overwrite"} {
		script := "$SORT in " + output
		if os.Getuid() == 0 {
			script = s.unshared("--user", script)
		}
		s.fails(script, "you may not write it")
	}
	s.wantFiles(files)
}

func TestMountPointIsRefusedAtTheStart(t *testing.T) {
	files := storagetest.Files{"in": "a\t1\nb\t2.5\n", "out": "earlier", "dir/": ""} // reading would fail first
	files.Enter(t)
	s := shell{t, "auto"}
	const flags = "--map-root-user --mount"
	s.fails(s.unshared(flags, "mount --bind out out && $SORT in -o out"), "out: is a mount point")
	s.fails(s.unshared(flags, "mount --bind dir dir && $SORT in --output-dir dir --overwrite"), "dir: is a mount point")
	s.wantFiles(files)
}
