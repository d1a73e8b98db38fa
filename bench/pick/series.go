package pick

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/aclements/go-moremath/stats"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/parallel"
	"github.com/onesort/onesort/internal/process"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

const (
	// A trial has the job's rows divided by a power of step, so that the
	// candidates share a few samples.
	step           = 4
	firstTrialRows = 40_000 // at most
	mostRepeats    = 256    // of a small input, to make up a sample
	plannedRounds  = 5      // trials are sized for so many, finding their size included
	mostRounds     = 9

	sampleError = 1.05 // a candidate must fit an input this much larger than estimated
	needsMemory = "needs more memory"
)

// A series is one candidate's trials, and what follows from them.
type series struct {
	advisor
	*Candidate
	job       job.Job
	memoryCap int64

	rows         int64 // of a large trial
	small, large []process.Usage
}

func (s *series) builtIn() bool { return s.engine != nil && slices.ContainsFunc(job.Engines(), s.is) }

func (s *series) is(engine engines.Engine) bool { return engine.Name() == s.Engine }

// shrinks reports whether the job drops rows early, so that an estimate for all
// rows is only an upper bound.
func (s *series) shrinks() bool { return s.job.Reduce != nil || s.job.Limit != nil }

func (s *series) estimate(rows int64) engines.Estimate {
	return s.job.Estimate(s.engine, s.input.sizeOf(rows))
}

// screen rules the candidate out if that takes no trial.
func (s *series) screen() {
	if p := s.program; p != nil {
		toFile, _ := redirect(s.job, "")
		needs := peers.Needs(toFile)
		if s.input.compressed {
			needs = append(needs, peers.Compressed)
		}
		if strings.HasSuffix(s.input.name, ".csv") {
			needs = append(needs, peers.Tables)
		}
		if lacks := p.Lacks(needs...); len(p.Features) > 0 && len(lacks) > 0 {
			s.Obstacle = fmt.Sprint("it lacks the features ", lacks)
		} else if !s.input.oneFile {
			s.Obstacle = "it can be tried only on one local file"
		}
		return
	}
	estimate := s.estimate(s.input.want)
	s.PeakBytes, s.TempBytes = estimate.Memory, estimate.Temp
	switch err := s.job.Storage.CheckSpace(s.job.Spill.Dir, estimate.Temp); {
	case s.shrinks(): // its trials will tell
	case estimate.Memory > s.memoryCap:
		s.Obstacle = needsMemory
	case err != nil && !s.job.Spill.Compress:
		s.Obstacle = "the temp disk is too small: " + err.Error()
	}
}

// runTrials has the candidates take turns, so that a slow spell of the machine
// falls on all alike.
func runTrials(ctx context.Context, all []*series, budget time.Duration) error {
	end := time.Now().Add(budget)
	all = slices.DeleteFunc(slices.Clone(all), func(s *series) bool { return s.Obstacle != "" })
	for _, s := range all {
		if err := s.findSize(ctx, budget/time.Duration(plannedRounds*len(all))); err != nil {
			return err
		}
	}
	for range mostRounds {
		start := time.Now()
		for _, s := range all {
			if err := s.extend(ctx); err != nil {
				return err
			}
		}
		if time.Since(start) > 2*time.Until(end) {
			break
		}
	}
	return nil
}

// findSize grows the trial until it takes about the given time, or is the whole
// job. The first trial is the one whose output is checked.
func (s *series) findSize(ctx context.Context, aim time.Duration) error {
	sizes := []int64{s.input.want}
	for sizes[0] > min(firstTrialRows, s.input.size.Records*mostRepeats) {
		sizes = slices.Insert(sizes, 0, sizes[0]/step)
	}
	var first time.Duration
	for i, rows := range sizes {
		if rows > s.input.size.Records*mostRepeats {
			break
		}
		usage, err := s.trial(ctx, rows, i == 0 && !s.builtIn())
		if err != nil || s.Obstacle != "" {
			return err
		}
		if s.rows = rows; i == 0 {
			first = usage.Wall
		}
		// A trial that is mostly start-up says little about the rows, and so does
		// one that mostly waited for a busy machine or a slow disk.
		if usage.Wall >= max(aim/2, 2*first) && (usage.CPU >= aim/2 || usage.Wall >= 4*aim) {
			break
		}
	}
	return nil
}

// extend adds a large trial and, unless that is the whole job, a small one.
func (s *series) extend(ctx context.Context) error {
	add := func(list *[]process.Usage, rows int64) error {
		if s.Obstacle != "" {
			return nil
		}
		usage, err := s.trial(ctx, rows, false)
		*list = append(*list, usage)
		return err
	}
	if err := add(&s.large, s.rows); err != nil || s.rows == s.input.want {
		return err
	}
	return add(&s.small, s.rows/step)
}

// conclude fills in the candidate from its trials.
func (s *series) conclude() {
	if s.Obstacle != "" {
		return
	}
	want := s.input.want
	peak := s.line(func(u process.Usage) float64 { return float64(u.PeakRSS) }, 0)
	fits := func(rows int64) bool { return s.fits(rows, peak(rows)) }
	s.predictPeak(peak)
	switch {
	case !fits(want):
		s.Obstacle = needsMemory
		return
	case !fits(int64(float64(want) * sampleError)):
		s.Obstacle = "too near the memory cap"
		return
	case !fits(MaxRows):
		// It is only an estimate, so it is searched for in steps of 1%.
		grown := func(n int) float64 { return float64(max(want, 1)) * math.Pow(1.01, float64(n)) }
		s.MostRows = int64(grown(sort.Search(3500, func(n int) bool { return grown(n+1) > MaxRows || !fits(int64(grown(n+1))) })))
	}
	s.Fits, s.PeakBytes = true, min(s.PeakBytes, s.memoryCap)
	// For compressed input, whose size it cannot know, auto always chooses external.
	s.auto = s.is(parallel.Engine{}) && s.estimate(want).Memory <= s.memoryCap && !s.input.compressed

	const leastShare = 0.25 // noise must not make rows seem free
	s.Seconds = math.Round(1e4*s.line(func(u process.Usage) float64 { return u.Wall.Seconds() }, leastShare)(want)) / 1e4
	s.CPUSeconds = math.Round(1e4*s.line(func(u process.Usage) float64 { return u.CPU.Seconds() }, leastShare)(want)) / 1e4
}

// fits weighs the two kinds of evidence on so many rows: the engine's own
// estimate, and the peak that the trials point to, which is 0 if not measured.
func (s *series) fits(rows int64, peak float64) bool {
	trialsFit := peak <= float64(s.memoryCap)
	if s.program != nil {
		return trialsFit
	}
	estimate := s.estimate(rows)
	if estimate.Memory > s.memoryCap {
		return s.shrinks() && peak > 0 && trialsFit
	}
	// An engine that spills levels off at the cap, which its trials need not reach.
	return trialsFit || estimate.Temp > 0 || s.builtIn()
}

// predictPeak improves on the engine's estimate, if the trials measured memory.
func (s *series) predictPeak(peak func(rows int64) float64) {
	switch want := s.input.want; {
	case peak(want) == 0, s.rows < want && s.TempBytes > 0 && !s.shrinks(): // the latter ran under a smaller cap
	case s.builtIn() && !s.shrinks() && s.rows < want/step:
		// Buffers grow with a small input and then stop, which the model knows and a line does not.
		s.PeakBytes += int64(peak(s.rows)) - s.estimate(s.rows).Memory
	default:
		s.PeakBytes = int64(min(peak(want), math.MaxInt64/2))
	}
}

// line returns a cost as a function of the rows: the line through its medians
// in the small and the large trials. A further row costs at most the average of
// a large trial, so that the fixed cost is not negative, and at least leastShare
// of that average.
func (s *series) line(cost func(process.Usage) float64, leastShare float64) func(rows int64) float64 {
	median := func(trials []process.Usage) float64 {
		var sample stats.Sample
		for _, usage := range trials {
			sample.Xs = append(sample.Xs, cost(usage))
		}
		return sample.Quantile(0.5)
	}
	large := median(s.large)
	average := large / float64(max(s.rows, 1))
	perRow := average
	if len(s.small) > 0 {
		perRow = min(max((large-median(s.small))/float64(s.rows-s.rows/step), leastShare*average), average)
	}
	return func(rows int64) float64 { return large + perRow*float64(rows-s.rows) }
}
