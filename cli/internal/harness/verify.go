package harness

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/conformance/check"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/job"
)

// A proof says that an output with this content is the workload's result.
type proof struct {
	content dataset.Content
	anyTies bool
}

// verify holds p's output to what p should write. The checker reads an output
// only if none with its fingerprint has passed before.
func (f *Fixture) verify(ctx context.Context, p *Program, j job.Job) error {
	if p.writes == nothing {
		return nil
	}
	content, err := dataset.Read(ctx, output(j))
	if err != nil {
		return err
	}
	if p.writes == sameSize {
		if content.Bytes != f.Input.Bytes {
			return &Fault{results.Wrong, fmt.Sprintf("it wrote %d bytes of %d", content.Bytes, f.Input.Bytes)}
		}
		return nil
	}
	if f.proofs[proof{content, false}] || f.proofs[proof{content, p.AnyTies}] {
		return nil
	}

	// The collector must not be at work on the checker's garbage during a sample.
	defer debug.FreeOSMemory()
	j.Memory, j.Workers = 0, 0
	verdict, err := check.Output(ctx, j, output(j), check.Options{AnyTies: p.AnyTies})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return &Fault{results.Failed, f.withoutPaths("its output could not be checked: " + err.Error())}
	case !verdict.OK:
		return &Fault{results.Wrong, f.withoutPaths(verdict.String())}
	}
	f.proofs[proof{content, p.AnyTies}] = true
	return nil
}
