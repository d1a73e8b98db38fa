package pick

import (
	"context"
	"errors"
	"math"
	"os/exec"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/job"
)

const (
	firstTrialRows = 100_000
	smallShare     = 8 // a small trial has this fraction of a large one's rows
	plannedRounds  = 5 // trials are sized for so many, finding their size included
	mostRounds     = 9
)

// A series is one engine's trials.
type series struct {
	engine       engines.Engine
	rows         int64 // asked of a large trial
	small, large []point
}

// predictTimes fills in the candidates' Seconds. The engines take turns, so
// that a slow spell of the machine falls on all alike.
func predictTimes(ctx context.Context, j job.Job, candidates []*Candidate, have, want int64, idle *exec.Cmd, deadline time.Time) (err error) {
	startUp, err := idleSeconds(ctx, idle)
	if err != nil {
		return err
	}
	rig, err := newRig(j, have, want)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rig.close()) }()

	trialSeconds := time.Until(deadline).Seconds() / float64(plannedRounds*len(candidates))
	all := make([]series, len(candidates))
	for i, c := range candidates {
		all[i].engine = c.engine
		if err := all[i].findSize(ctx, rig, trialSeconds); err != nil {
			return err
		}
	}
	for range mostRounds {
		start := time.Now()
		for i := range all {
			if err := all[i].extend(ctx, rig, deadline); err != nil {
				return err
			}
		}
		if time.Since(start) > 2*time.Until(deadline) {
			break
		}
	}
	for i, c := range candidates {
		c.Seconds = math.Round((startUp+all[i].predict(want))*1e4) / 1e4
	}
	return nil
}

// findSize grows the trial until it takes about the given time, or is the whole
// job. That also warms the machine up.
func (s *series) findSize(ctx context.Context, rig *rig, seconds float64) error {
	s.rows = min(firstTrialRows, rig.mostRows())
	for {
		p, err := rig.run(ctx, s.engine, s.rows)
		if err != nil {
			return err
		}
		s.large = []point{p}
		growth := min(seconds/p.seconds, 10)
		last := growth < 3 || s.rows == rig.mostRows()
		s.rows = min(int64(float64(max(p.rows, s.rows))*max(growth, 1)), rig.mostRows())
		if last {
			return nil
		}
	}
}

// extend adds a large trial and, unless that is the whole job, a small one.
// Well past the deadline it gives up, and the series stays as it was.
func (s *series) extend(ctx context.Context, rig *rig, deadline time.Time) error {
	const grace = 800 * time.Millisecond
	limited, cancel := context.WithDeadline(ctx, deadline.Add(grace))
	defer cancel()
	large, err := rig.run(limited, s.engine, s.rows)
	var small point
	if err == nil && s.rows < rig.want {
		small, err = rig.run(limited, s.engine, s.rows/smallShare)
	}
	if err != nil && limited.Err() != nil {
		return ctx.Err()
	}
	if len(s.small) == 0 {
		s.large = nil // it held only the warm-up
	}
	s.small, s.large = append(s.small, small), append(s.large, large)
	return err
}

// predict extends the line through the small and the large trial.
func (s *series) predict(rows int64) float64 {
	small, large := typical(s.small), typical(s.large)
	if large.rows == 0 {
		return large.seconds
	}
	// Noise must not make rows seem free, nor the fixed cost negative.
	average := large.seconds / float64(large.rows)
	perRow := average
	if large.rows > 2*small.rows {
		perRow = (large.seconds - small.seconds) / float64(large.rows-small.rows)
		perRow = min(max(perRow, average/4), average)
	}
	return large.seconds + perRow*float64(rows-large.rows)
}

func typical(points []point) point {
	if len(points) == 0 {
		return point{}
	}
	var rows, seconds stats.Sample
	for _, p := range points {
		rows.Xs, seconds.Xs = append(rows.Xs, float64(p.rows)), append(seconds.Xs, p.seconds)
	}
	return point{int64(rows.Quantile(0.5)), seconds.Quantile(0.5)}
}

// idleSeconds returns the typical time of cmd, which may be nil.
func idleSeconds(ctx context.Context, cmd *exec.Cmd) (float64, error) {
	var runs []point
	for cmd != nil && len(runs) < 3 {
		usage, err := process.Measure(ctx, cmd)
		if err != nil {
			return 0, err
		}
		runs = append(runs, point{seconds: usage.Wall.Seconds()})
	}
	return typical(runs).seconds, nil
}
