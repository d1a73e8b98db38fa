package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

// A Target is what the suite tests: a Go engine, which is held to every case,
// or an outside program, which is held to the features that it declares.
type Target struct {
	Engine  engines.Engine
	Program peers.Program // if Engine is nil

	Version string // of Engine; a program tells its own
	Command string // runs the suite on this target; failures add --run to it
}

func (t Target) name() string {
	if t.Engine != nil {
		return t.Engine.Name()
	}
	return t.Program.Name
}

func (t Target) anyTies() bool { return t.Engine == nil && t.Program.Ties == peers.AnyTies }

// skips returns why t is not held to a case with these needs, or "" if it is.
func (t Target) skips(needs []peers.Feature) string {
	lacks := t.Program.Lacks(needs...)
	switch {
	case t.Engine != nil || len(lacks) == 0:
		return ""
	case slices.Contains(lacks, goOnly):
		return "for Go engines only"
	}
	return "needs " + strings.Trim(fmt.Sprint(lacks), "[]")
}

// knownFailure returns the reason that t gives for failing a case, if any.
func (t Target) knownFailure(name string) string {
	for _, known := range t.Program.KnownFailures {
		if known.Pattern.MatchString(name) {
			return known.Reason
		}
	}
	return ""
}

func (t Target) run(ctx context.Context, j job.Job) error {
	if t.Engine == nil {
		return t.Program.Run(ctx, j)
	}
	if j.Merge { // which uses no engine
		_, err := j.Run(ctx)
		return err
	}
	j.Engine = t.Engine
	_, err := j.Run(ctx)
	if errors.Is(err, engines.ErrMemory) && j.Memory > 0 && needsMemoryForAll(j) {
		// Such an engine may refuse a cap, but still has to sort this input.
		j.Memory = 0
		_, err = j.Run(ctx)
	}
	return err
}

// needsMemoryForAll reports whether the job's engine says that a large enough
// input will not fit its cap, as one that never spills does.
func needsMemoryForAll(j job.Job) bool {
	huge := engines.Size{Records: j.Memory, Bytes: 10 * j.Memory}
	return j.Engine.Estimate(huge, engines.Options{Memory: j.Memory}).Memory > j.Memory
}

// crashed reports whether a program ended in another way than by refusing its job.
func (t Target) crashed(err error) bool {
	const refusal = 2
	failure, ok := errors.AsType[*peers.Failure](err)
	return t.Engine == nil && err != nil && (!ok || failure.Status != refusal)
}

// checkMessage checks an error that a case demands. A program has its own words.
func (t Target) checkMessage(err error, mentions []string) *Fault {
	if t.Engine == nil {
		return nil
	}
	for _, text := range mentions {
		if !strings.Contains(err.Error(), text) {
			return faultf(Message, "the error does not mention %q: %v", text, err)
		}
	}
	return nil
}
