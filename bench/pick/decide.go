package pick

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/kballard/go-shellquote"
)

// closeCall is the ratio of times that short trials cannot tell from 1.
const closeCall = 1.1

// decide names the fastest engine that fits. Among engines that are too close
// to call, it prefers one that would survive a misleading sample.
func (a *Advice) decide(inputs, flags []string) {
	ranked := a.fitting()
	if len(ranked) == 0 {
		a.Reason = "No engine fits: give it more --memory, or a --temp-dir on a larger disk."
		return
	}
	slices.SortStableFunc(ranked, func(a, b *Candidate) int { return cmp.Compare(a.Seconds, b.Seconds) })
	level := slices.DeleteFunc(slices.Clone(ranked), func(c *Candidate) bool {
		return c.Seconds > closeCall*ranked[0].Seconds
	})
	winner := level[max(0, slices.IndexFunc(level, func(c *Candidate) bool { return c.secure }))]
	for _, c := range level {
		if c != winner {
			a.TooClose = append(a.TooClose, c.Engine)
		}
	}

	a.Engine = winner.Engine
	rivals := english.WordSeries(append([]string{a.Engine}, a.TooClose...), "and")
	switch {
	case len(ranked) == 1:
		a.Reason = fmt.Sprintf("Only %s fits.", a.Engine)
	case len(level) == 1:
		a.Reason = fmt.Sprintf("Of the engines that fit, %s is the fastest: %.1f times as fast as %s.",
			a.Engine, ranked[1].Seconds/winner.Seconds, ranked[1].Engine)
	case winner != ranked[0]:
		a.Reason = fmt.Sprintf("It is too close to call between %s, but %s has more memory to spare.", rivals, a.Engine)
	default:
		a.Reason = fmt.Sprintf("It is too close to call between %s, with %s just ahead.", rivals, a.Engine)
	}

	if slices.ContainsFunc(inputs, func(path string) bool { return strings.HasPrefix(path, "-") }) {
		flags = slices.Concat(flags, []string{"--"})
	}
	a.Command = shellquote.Join(slices.Concat([]string{"onesort", "sort", "--engine", a.Engine}, flags, inputs)...)
}
