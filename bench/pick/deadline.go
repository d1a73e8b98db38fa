package pick

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"sort"

	"github.com/onesort/onesort/internal/units"
	"github.com/onesort/onesort/job"
)

const (
	leastMemory = 32 * units.MiB // that the command takes as a cap

	// deadlineMargin is how much longer than predicted the job may take and
	// still be in time. Nine in ten predictions are meant to be that close.
	deadlineMargin = 1.25
)

// meetDeadline finds the least memory with which j meets the deadline, and then
// the fewest workers. Both are tried in powers of two, on the assumption that
// more of either is never slower.
func (a advisor) meetDeadline(ctx context.Context, j job.Job) (*Advice, error) {
	a.Goal, a.Budget = Time, a.Budget/2
	best, err := a.advise(ctx, j)
	if err != nil || best.Engine == "" {
		return best, err
	}
	if !a.inTime(best) {
		best.Reason = fmt.Sprintf("No engine meets the deadline of %v with a quarter to spare. The fastest is %s.", a.Deadline, best.Engine)
		best.Engine, best.Command, best.TooClose, best.Successor = "", "", nil, ""
		return best, nil
	}

	// try adopts the limits if they are enough.
	try := func(memory int64, workers int) bool {
		trial := j
		trial.Memory, trial.Workers = memory, workers
		advice, trialErr := a.advise(ctx, trial)
		if err = cmp.Or(err, trialErr); err != nil || !a.inTime(advice) {
			return false
		}
		best, j = advice, trial
		return true
	}
	lowest(leastMemory, best.MemoryCap, func(memory int64) bool { return try(memory, j.Workers) })
	lowest(1, int64(best.Workers), func(workers int64) bool { return try(j.Memory, int(workers)) })
	if err != nil {
		return nil, err
	}
	best.Reason = fmt.Sprintf("These are the least memory and the fewest workers that meet the deadline of %v with a quarter to spare. %s", a.Deadline, best.Reason)
	return best, nil
}

func (a advisor) inTime(advice *Advice) bool {
	return advice.Engine != "" && advice.shortlist(Time)[0].Seconds*deadlineMargin <= a.Deadline.Seconds()
}

// lowest looks among the doublings of least, below most, for the lowest that is
// enough. Its last call of enough that returns true is with that value.
func lowest(least, most int64, enough func(int64) bool) {
	// The least is often enough, which saves the bisection.
	if least < most && !enough(least) {
		sort.Search(bits.Len64(uint64((most-1)/least))-1, func(i int) bool { return enough(least << (i + 1)) })
	}
}
