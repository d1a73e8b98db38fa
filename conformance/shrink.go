package conformance

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onesort/onesort/job"
)

const (
	fewRows    = 12  // an input this small is shown whole
	shrinkRuns = 300 // most runs spent on one fault
	shrinkTime = 10 * time.Second
	mostKinds  = 5 // of faults that are explained, for one target
)

// A shrinker looks for a smaller job that breaks the same property.
type shrinker struct {
	runner
	best  jobCase
	rows  []inputRow
	fault *Fault
	runs  int
}

type inputRow struct {
	file int
	text string
}

// shrink returns the smallest case that it finds with the same kind of fault,
// and describes it in the fault. The input of c has been generated.
func (r runner) shrink(ctx context.Context, c *jobCase, fault *Fault) *jobCase {
	if c.fails != nil || c.clean != nil || c.byHand || c.recorded() || fault.Property == Hang {
		return c // only the reference can judge a changed input, and each hang takes long
	}
	s := shrinker{runner: r, best: *c, fault: fault}
	s.best.want, s.best.fingerprint = nil, ""
	for i, f := range c.files {
		for line := range strings.Lines(f.data) {
			s.rows = append(s.rows, inputRow{i, line})
		}
	}
	original := len(s.rows)
	if original <= fewRows {
		return c
	}
	ctx, cancel := context.WithTimeout(ctx, shrinkTime)
	defer cancel()
	s.tighten(ctx)
	s.dropRows(ctx)
	if len(s.rows) == original {
		return c
	}
	fault.Shrunk = s.result(c)
	s.best.flags = fault.Shrunk.Flags
	return &s.best
}

// tighten makes splits and the sort buffer smaller, so that a fault which
// needs several of either can do with fewer rows.
func (s *shrinker) tighten(ctx context.Context) {
	const leastSplit, leastBuffer = 16, 4 << 10
	for s.halve(ctx) {
	}
	for {
		j := s.best.job
		if j.SplitSize > leastSplit {
			j.SplitSize = max(j.SplitSize/4, leastSplit)
		}
		if j.Spill.Buffer > leastBuffer {
			j.Spill.Buffer = max(j.Spill.Buffer/4, leastBuffer)
		}
		same := j.SplitSize == s.best.job.SplitSize && j.Spill.Buffer == s.best.job.Spill.Buffer
		if same || !s.try(ctx, j, s.rows) {
			return
		}
		for s.halve(ctx) {
		}
	}
}

func (s *shrinker) halve(ctx context.Context) bool {
	half := len(s.rows) / 2
	return half > 0 && (s.try(ctx, s.best.job, s.rows[:half]) || s.try(ctx, s.best.job, s.rows[half:]))
}

// dropRows takes out ever shorter stretches of rows.
func (s *shrinker) dropRows(ctx context.Context) {
	for length := len(s.rows) / 2; length > 0; length /= 2 {
		for at := 0; at+length <= len(s.rows) && !s.spent(ctx); {
			if !s.try(ctx, s.best.job, slices.Concat(s.rows[:at], s.rows[at+length:])) {
				at += length
			}
		}
	}
}

func (s *shrinker) spent(ctx context.Context) bool { return s.runs >= shrinkRuns || ctx.Err() != nil }

// try adopts a job and its rows if they break the property too.
func (s *shrinker) try(ctx context.Context, j job.Job, rows []inputRow) bool {
	if s.spent(ctx) {
		return false
	}
	s.runs++
	texts := make([]strings.Builder, len(s.best.files))
	for _, r := range rows {
		texts[r.file].WriteString(r.text)
	}
	c := s.best
	c.job, c.files = j, slices.Clone(c.files)
	for i := range c.files {
		c.files[i].data = texts[i].String()
	}
	if _, err := c.golden(); err != nil {
		return false // the rows that are left are no good input
	}
	fault, err := s.job(ctx, &c)
	if err != nil || fault == nil || fault.kind() != s.fault.kind() {
		return false
	}
	s.best, s.rows, s.fault = c, rows, fault
	return true
}

func (s *shrinker) result(original *jobCase) *Shrunk {
	flags := original.flags
	if split := s.best.job.SplitSize; split != original.job.SplitSize {
		flags += fmt.Sprint(" --split-size ", split)
	}
	if buffer := s.best.job.Spill.Buffer; buffer != original.job.Spill.Buffer {
		flags += fmt.Sprint(" --sort-buffer ", buffer)
	}
	var input string
	for _, r := range s.rows[:min(len(s.rows), fewRows)] {
		input += escape(excerpt(r.text, 0))
	}
	if len(s.rows) > fewRows {
		input += "...\n"
	}
	return &Shrunk{Rows: len(s.rows), Flags: flags, Input: input, Diff: s.fault.Diff}
}
