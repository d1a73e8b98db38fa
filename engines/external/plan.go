package external

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/runs"
)

// The defaults are Hadoop's.
const (
	defaultSpillAt = 0.80
	defaultHold    = 0.70 // applies only once a merge threshold is asked for
	defaultMergeAt = 0.66
)

// A plan divides the memory. All but factor are in bytes.
type plan struct {
	room    int64 // for runs and read buffers, once the workers have theirs
	buffer  int64
	spillAt int64
	hold    int64
	mergeAt int64
	factor  int
}

func newPlan(ms *runs.MergeSort, opts engines.Options) (plan, error) {
	spill := opts.Spill
	if err := validate(spill); err != nil {
		return plan{}, err
	}
	p := plan{room: math.MaxInt64 / 4, factor: cmp.Or(spill.Factor, math.MaxInt)}
	if opts.Memory > 0 {
		p.room = max(opts.Memory-ms.SpillScratch()-ms.Backlog(), opts.Memory/4, 1)
	}
	if spill.Buffer > p.room {
		return plan{}, fmt.Errorf("%w for a sort buffer of %d bytes: there is room for %d", engines.ErrMemory, spill.Buffer, p.room)
	}
	if spill.MergeAt > 0 {
		spill.Hold = cmp.Or(spill.Hold, defaultHold)
	}
	p.hold = share(p.room-cmp.Or(spill.Buffer, p.room/8), spill.Hold)
	p.mergeAt = share(p.hold, cmp.Or(spill.MergeAt, defaultMergeAt))
	p.buffer = cmp.Or(spill.Buffer, p.room-p.hold)
	p.spillAt = max(share(p.buffer, cmp.Or(spill.SpillAt, defaultSpillAt)), 1)
	return p, nil
}

func validate(spill engines.SpillOptions) error {
	for _, fraction := range []float64{spill.SpillAt, spill.Hold, spill.MergeAt} {
		if !(fraction >= 0 && fraction <= 1) {
			return fmt.Errorf("spill option %v is not between 0 and 1", fraction)
		}
	}
	if spill.Factor < 0 || spill.Factor == 1 {
		return errors.New("the merge factor must be at least 2")
	}
	if spill.Buffer < 0 {
		return errors.New("the sort buffer's size is negative")
	}
	return nil
}

func share(bytes int64, fraction float64) int64 { return int64(float64(bytes) * fraction) }

// fanIn returns how many of the first runs on disk can be merged at once in the
// given room, and by how many workers. Long records lower both: every run may
// be at one, and every worker may hold a few.
func (p plan) fanIn(onDisk []*runs.Run, room int64) (n int, workers int64) {
	var longest int64
	for _, run := range onDisk[:min(len(onDisk), p.factor)] {
		if room-run.ReadCost() < max(longest, run.LongRecord()) {
			break
		}
		room -= run.ReadCost()
		longest = max(longest, run.LongRecord())
		n++
	}
	if n < min(2, len(onDisk)) {
		return n, 1
	}
	return n, max(1, room/(4*longest+1))
}
