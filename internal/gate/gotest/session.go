package gotest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/perf/benchunit"

	"github.com/onesort/onesort/internal/gate"
	"github.com/onesort/onesort/internal/process"
)

// A session is a running test binary. It stops at each benchmark, and runs it
// on request. _hook/hook.go has the other end of the protocol.
type session struct {
	side     gate.Side
	pid      int
	requests io.WriteCloser
	output   *transcript
	kill     context.CancelFunc
	exit     error  // set when output.events closes
	current  string // the benchmark that began last
}

// start runs the benchmarks of p that match a pattern. The caller must close
// the session.
func (s *Sampler) start(ctx context.Context, p *program, pattern string, flags ...string) (*session, error) {
	// In verbose output, the message of b.Fatal comes before its failure.
	args := []string{"-test.run=^$", "-test.bench=" + pattern, "-test.v"}
	cmd := command(p.dir, p.binary, slices.Concat(args, s.flags.run, []string{"-test.benchtime=1x"}, flags)...)
	// Taking memory back from the system is slow and erratic on a virtual
	// machine, and the pauses between samples would make Go give it away.
	cmd.Env = append(cmd.Environ(), "GODEBUG=madvdontneed=0,"+os.Getenv("GODEBUG"))
	keepLitterIn(cmd, p.binary+".tmp")

	ctx, kill := context.WithCancel(ctx)
	ses := &session{side: p.side, kill: kill, output: &transcript{events: make(chan event, 16)}}
	cmd.Stdout, cmd.Stderr = ses.output, ses.output
	var wait func() error
	var err error
	if ses.requests, err = cmd.StdinPipe(); err == nil {
		wait, err = process.Start(ctx, cmd)
	}
	if err != nil {
		kill()
		return nil, err
	}
	ses.pid = cmd.Process.Pid
	go func() {
		ses.exit = wait()
		close(ses.output.events)
	}()
	return ses, nil
}

// keepLitterIn puts cmd's temporary files in dir, so that they go with it even
// if the end of the budget kills cmd.
func keepLitterIn(cmd *exec.Cmd, dir string) {
	cmd.Env = append(cmd.Environ(), "GOTMPDIR="+dir, "TMPDIR="+dir, "TMP="+dir)
}

// next returns the next event. At the end of the process its kind is "exit".
func (s *session) next() event {
	e, ok := <-s.output.events
	if !ok {
		return event{kind: "exit", log: s.output.takeLog()}
	}
	if e.kind == "begin" || e.kind == "ready" {
		s.current = e.text
	}
	return e
}

// failure explains an event that should not have come.
func (s *session) failure(e event) error {
	what := "failed"
	switch e.kind {
	case "skipped":
		what = "skipped"
	case "exit":
		what = fmt.Sprintf("stopped (%v)", cmp.Or(s.exit, error(&process.Failure{})))
	}
	if s.current != "" {
		what += " in " + s.current
	}
	return fmt.Errorf("the %v side %s%s", s.side, what, strings.TrimRight("\n"+e.log, "\n"))
}

// seek waits until the session has stopped at b.
func (s *session) seek(b gate.Benchmark) error {
	for {
		switch e := s.next(); {
		case e.kind == "ready" && e.text == "Benchmark"+b.Name:
			return nil
		case e.kind == "ready":
			s.moveOn()
		case e.kind != "begin" && e.kind != "end":
			return s.failure(e)
		}
	}
}

// A request asks for one run of the current benchmark.
type request struct {
	mode       string // "all-cpus", "one-cpu" or "probe"
	iterations int
	profile    string // "cpu", "allocs", "wait", or none
	path       string // for the profile
}

// send has no error: if the process has gone, receive will say why.
func (s *session) send(r request) {
	fmt.Fprintf(s.requests, "%s %d %q %q\n", r.mode, r.iterations, r.profile, r.path)
}

func (s *session) moveOn() { s.send(request{mode: "next"}) }

// A reading is the outcome of a request.
type reading struct {
	sample     gate.Sample
	iterations int

	// Of the whole run, with its set-up: how long it took, its CPU time, and how
	// long its threads waited for a processor.
	elapsed, cpu, queued time.Duration

	// While the timer ran: what the timer shows; how long the benchmark's own
	// thread ran or slept; how long it slept; the CPU time of other threads.
	timed, own, asleep, elsewhere time.Duration

	ownMetrics bool // the benchmark calls b.ReportMetric
}

func (s *session) receive() (reading, error) {
	e := s.next()
	if e.kind != "sample" {
		return reading{}, s.failure(e)
	}
	r, text := reading{sample: gate.Sample{}}, strings.NewReader(e.text)
	_, err := fmt.Fscan(text, &r.iterations, &r.elapsed, &r.cpu, &r.queued, &r.timed, &r.own, &r.asleep, &r.elsewhere, &r.ownMetrics)
	for err == nil && text.Len() > 0 {
		var number, unit string
		var value float64
		if _, err = fmt.Fscan(text, &number, &unit); err == nil {
			value, err = strconv.ParseFloat(number, 64)
		}
		value, unit = benchunit.Tidy(value, unit)
		r.sample[unit] = value
	}
	return r, err
}

func (s *session) run(r request) (reading, error) {
	s.send(r)
	return s.receive()
}

// close lets the binary finish, so that its TestMain can clean up.
func (s *session) close() {
	const grace = 5 * time.Second
	s.requests.Close()
	defer time.AfterFunc(grace, s.kill).Stop()
	for range s.output.events {
	}
	s.kill()
}

// An event is a line from the hook.
type event struct {
	kind, text string
	log        string // what else was printed since the last event
}

// A transcript divides the output of a test binary into events and the rest.
type transcript struct {
	events chan event
	line   []byte

	log           []string
	crashed       bool
	configuration []byte // the lines that say how results are to be compared
}

const (
	eventMark = "\x00gate "

	longestLine    = 64 << 10
	longestLog     = 10 // lines
	longestCrash   = 40
	longestLogLine = 300
)

var configurationKeys = []string{"Unit", "goos:", "goarch:", "cpu:", "cpus:", "data:", "dataset:"}

func (t *transcript) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		t.line = append(t.line, part[:min(len(part), longestLine-len(t.line))]...)
		if part[len(part)-1] == '\n' {
			t.addLine(strings.TrimRight(string(t.line), "\r\n"))
			t.line = t.line[:0]
		}
	}
	return len(p), nil
}

func (t *transcript) addLine(line string) {
	first, rest, _ := strings.Cut(line, " ")
	switch {
	case strings.HasPrefix(line, eventMark):
		kind, text, _ := strings.Cut(rest, " ")
		e := event{kind: kind, text: text}
		if !t.crashed { // other goroutines run on while a stack is printed
			e.log = t.takeLog()
		}
		t.crashed = t.crashed && kind != "sample"
		t.events <- e
	case slices.Contains(configurationKeys, first):
		if !bytes.Contains(t.configuration, []byte(line+"\n")) && len(t.configuration) < longestLine {
			t.configuration = append(t.configuration, line+"\n"...)
		}
	case !t.crashed && (strings.Contains(line, "panic: ") || strings.Contains(line, "fatal error: ")):
		t.crashed, t.log = true, []string{line}
	case line == "" || (t.crashed && len(t.log) >= longestCrash):
	default:
		if t.log = append(t.log, line); !t.crashed && len(t.log) > longestLog {
			t.log = t.log[1:]
		}
	}
}

func (t *transcript) takeLog() (log string) {
	for _, line := range t.log {
		log += fmt.Sprintf("%.*s\n", longestLogLine, line)
	}
	t.log = nil
	return log
}
