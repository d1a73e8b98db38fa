package pick

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"github.com/onesort/onesort/conformance/check"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/internal/units"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

// longestTrial ends a trial of a program that hangs.
const longestTrial = time.Minute

// trial has the candidate do the user's own job, synced output included, on so
// many rows. If the candidate fails at it, that becomes its obstacle.
func (s *series) trial(ctx context.Context, rows int64, verify bool) (process.Usage, error) {
	dir, err := os.MkdirTemp(s.input.dir, "")
	if err != nil {
		return process.Usage{}, err
	}
	defer os.RemoveAll(dir)
	j, decoding, err := s.input.shorten(ctx, s.job, rows)
	if err != nil {
		return process.Usage{}, err
	}
	j, output := redirect(j, dir)
	if s.TempBytes > 0 && !s.shrinks() {
		// Memory shrinks with the rows, so that the trial spills as often as the job.
		share := float64(rows) / float64(max(s.input.want, 1))
		j.Memory = min(s.memoryCap, max(int64(float64(s.memoryCap)*share), leastMemory, 8*units.MiB*int64(j.UsableWorkers())))
		j.Spill.Buffer = 0
	}

	limited, cancel := context.WithTimeout(ctx, max(longestTrial, s.Budget))
	defer cancel()
	usage, err := s.run(limited, j, output)
	usage.Wall, usage.CPU = usage.Wall+decoding, usage.CPU+decoding
	if err == nil && verify {
		err = s.verify(ctx, j, output)
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return usage, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		s.Obstacle = "its trial timed out"
	case s.engine != nil && strings.Contains(err.Error(), engines.ErrMemory.Error()):
		s.Obstacle = needsMemory
	case s.builtIn():
		return usage, err // the job itself is at fault
	default:
		s.Obstacle = fmt.Sprintf("%.200s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return usage, nil
}

// redirect returns j with all that it writes going into dir, and its output's path.
func redirect(j job.Job, dir string) (job.Job, string) {
	j.Notice, j.Progress, j.Overwrite, j.Stdin, j.Stdout = nil, nil, false, nil, nil
	if j.BadRows != "" {
		j.BadRows = filepath.Join(dir, ".bad-rows")
	}
	if j.OutputDir != "" {
		j.OutputDir = filepath.Join(dir, "parts")
		return j, j.OutputDir
	}
	j.Output = filepath.Join(dir, filepath.Base(cmp.Or(j.Output, "sorted"))) // its suffix decides its format
	return j, j.Output
}

func (s *series) run(ctx context.Context, j job.Job, output string) (process.Usage, error) {
	switch {
	case s.program != nil:
		return runProgram(ctx, *s.program, j, output)
	case s.Binary != "":
		usage, err := process.Measure(ctx, exec.Command(s.Binary, slices.Concat([]string{"sort", "--quiet", "--engine=" + s.Engine}, j.Args(), []string{"--"}, j.Inputs)...))
		if failure, ok := errors.AsType[*process.Failure](err); ok && failure.Stderr != "" {
			err = errors.New(strings.TrimPrefix(failure.Stderr, "onesort: "))
		}
		return usage, err
	}
	// A fresh process has to fault in all its memory, and give it back at the end.
	j.Engine = s.engine
	before := settle()
	start := time.Now()
	_, err := j.Run(ctx)
	cpu := settle() - before
	return process.Usage{Wall: time.Since(start), CPU: cpu}, err
}

// settle returns free memory to the system, and then says how much CPU time
// this process has used. The runtime brings that up to date when it collects.
func settle() time.Duration {
	debug.FreeOSMemory()
	cpu := []metrics.Sample{{Name: "/cpu/classes/total:cpu-seconds"}, {Name: "/cpu/classes/idle:cpu-seconds"}}
	metrics.Read(cpu)
	return time.Duration((cpu[0].Value.Float64() - cpu[1].Value.Float64()) * float64(time.Second))
}

// runProgram also syncs the output, as onesort does for its own.
func runProgram(ctx context.Context, p peers.Program, j job.Job, output string) (process.Usage, error) {
	cmd, err := p.Cmd(j)
	if err != nil {
		return process.Usage{}, err
	}
	usage, err := process.Measure(ctx, cmd)
	if err != nil {
		return usage, err
	}
	start := time.Now()
	if dataset.Sync(output) != nil {
		return usage, errors.New("it wrote no output")
	}
	usage.Wall += time.Since(start)
	return usage, nil
}

func (s *series) verify(ctx context.Context, j job.Job, output string) error {
	if hasGoFunctions(j) {
		// The checker cannot follow these, so a built-in engine is the reference.
		return sameAsBuiltIn(ctx, j, output)
	}
	anyTies := s.program != nil && s.program.Ties == peers.AnyTies
	verdict, err := check.Output(ctx, j, output, check.Options{AnyTies: anyTies})
	if err == nil && !verdict.OK {
		return fmt.Errorf("wrong output: %s", strings.ReplaceAll(verdict.String(), filepath.Dir(output)+string(filepath.Separator), ""))
	}
	return err
}

func sameAsBuiltIn(ctx context.Context, j job.Job, output string) error {
	got, err := dataset.Read(ctx, output)
	if err != nil {
		return err
	}
	j.Engine, j.Overwrite = nil, j.OutputDir != ""
	if _, err := j.Run(ctx); err != nil {
		return err
	}
	want, err := dataset.Read(ctx, output)
	if err == nil && got != want {
		return errors.New("wrong output: it differs from that of the built-in engines")
	}
	return err
}
