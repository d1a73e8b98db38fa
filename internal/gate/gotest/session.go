package gotest

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/gate"
)

// A Session is a running test binary that samples one benchmark on request,
// and is idle in between.
type Session struct {
	benchmark gate.Benchmark
	cmd       *exec.Cmd
	requests  io.WriteCloser
	replies   *bufio.Reader
	stderr    bytes.Buffer
	wait      func() error
}

// startSession starts the test binary of p.
// The session ends with ctx. The caller must close it.
func (sampler *Sampler) startSession(ctx context.Context, p *program, b gate.Benchmark) (*Session, error) {
	driver := p.driverOf(b)
	s := &Session{benchmark: b, cmd: sampler.testCommand(p, "-test.run=^"+driver+"$", "-test.bench="+patternFor(b))}
	s.cmd.Stderr = &s.stderr
	stdout, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if s.requests, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if s.wait, err = sampler.start(ctx, s.cmd); err != nil {
		return nil, err
	}
	s.replies = bufio.NewReader(stdout)
	return s, nil
}

func (p *program) driverOf(b gate.Benchmark) string {
	stem, _ := b.SplitName()
	function, _, _ := strings.Cut("Benchmark"+stem, "/")
	for clause, functions := range p.functions {
		if slices.Contains(functions, function) {
			return driverName(clause)
		}
	}
	return "" // matches no test, so the first sample fails
}

// Sample runs the benchmark once.
func (s *Session) Sample() (gate.Sample, error) {
	text := fmt.Appendf(nil, "pkg: %s\n", s.benchmark.Package) // a driver does not print it
	_, err := s.requests.Write([]byte{'\n'})
	for line := ""; err == nil && line != endOfSample; {
		line, err = s.replies.ReadString('\n')
		text = append(text, line...)
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("%v: %s", s.cmd.ProcessState, explainFailure(text, s.stderr.Bytes()))
	}

	var results gate.Results
	if results.Parse("its output", text); len(results.Problems) > 0 {
		return nil, errors.New(cmp.Or(explainFailure(text, nil), results.Problems[0]))
	}
	return results.Sample(s.benchmark), nil
}

// Close lets the binary finish, so that its TestMain can clean up.
// How it exits is of no interest: each sample has been checked.
func (s *Session) Close() {
	if s.cmd.ProcessState != nil {
		return
	}
	s.requests.Close()
	go io.Copy(io.Discard, s.replies) //nolint:errcheck // Wait closes the pipe
	_ = s.wait()
}
