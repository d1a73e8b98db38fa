package gotest

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/internal/gate"
	"github.com/onesort/onesort/internal/process"
)

// defaultBenchtime is short, because many samples close together in time say
// more than a few long ones.
const defaultBenchtime = "-test.benchtime=10ms"

func (s *Sampler) link(ctx context.Context, programs [2]*program) error {
	group, ctx := errgroup.WithContext(ctx)
	for side, p := range programs {
		group.Go(func() error { return s.linkSide(ctx, gate.Side(side), p) })
	}
	return group.Wait()
}

// linkSide writes p's test binary, with its functions in a random order.
func (s *Sampler) linkSide(ctx context.Context, side gate.Side, p *program) error {
	overlay, err := p.writeOverlay()
	if err != nil {
		return err
	}
	// Leaving out debugging information halves the time to link.
	ldflags := fmt.Sprintf("-ldflags=%s -s -w -randlayout=%d", s.flags.ldflags, 1+rand.Int32N(math.MaxInt32-1))
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-o", p.binary, "-overlay", overlay, ldflags}, s.flags.build, []string{p.importPath})
	if _, err := output(ctx, s.goCommand(p.tree, args...)); err != nil {
		return fmt.Errorf("building the %v side: %w", side, err)
	}
	return nil
}

// runAll runs the selected benchmarks of p. It returns what they printed, even
// if one failed.
func (s *Sampler) runAll(ctx context.Context, p *program) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := s.testCommand(p, "-test.run=^$", "-test.bench="+s.selection.String())
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	wait, err := s.start(ctx, cmd)
	if err != nil {
		return nil, err
	}
	if err := wait(); err != nil {
		return stdout.Bytes(), fmt.Errorf("%w: %s", err, explainFailure(stdout.Bytes(), stderr.Bytes()))
	}
	return stdout.Bytes(), nil
}

// start keeps both sides of a run with -cpu 1 on the same processor. Two virtual
// processors can differ in speed, and calls between them are slow and erratic.
func (s *Sampler) start(ctx context.Context, cmd *exec.Cmd) (wait func() error, err error) {
	if slices.Contains(s.flags.run, "-test.cpu=1") {
		return startPinned(ctx, cmd)
	}
	return process.Start(ctx, cmd)
}

func (s *Sampler) testCommand(p *program, args ...string) *exec.Cmd {
	// In verbose output a benchmark's own printing cannot split its result line.
	cmd := command(p.dir, p.binary, slices.Concat(args, []string{"-test.v", "-test.benchmem", defaultBenchtime}, s.flags.run)...)
	keepLitterIn(cmd, s.scratch)
	return cmd
}

// keepLitterIn puts cmd's temporary files in dir, so that they go with it even
// if the end of the budget kills cmd.
func keepLitterIn(cmd *exec.Cmd, dir string) {
	cmd.Env = append(cmd.Environ(), "GOTMPDIR="+dir, "TMPDIR="+dir, "TMP="+dir)
}

// explainFailure picks the few words of a failed test binary that give the cause.
func explainFailure(stdout, stderr []byte) string {
	const maxLength = 300
	cause := stderr
	if _, crash, ok := bytes.Cut(stderr, []byte("panic: ")); ok {
		cause, _, _ = bytes.Cut(crash, []byte("\n"))
	} else if logged, failed, ok := bytes.Cut(stdout, []byte("--- FAIL: ")); ok {
		// The message of b.Fatal is on the line before.
		logged = bytes.TrimSpace(logged)
		name, _, _ := bytes.Cut(failed, []byte("\n"))
		cause = fmt.Appendf(nil, "%s: %s", name, logged[bytes.LastIndexByte(logged, '\n')+1:])
	}
	return fmt.Sprintf("%.*s", maxLength, strings.Join(strings.Fields(string(cause)), " "))
}
