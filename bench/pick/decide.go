package pick

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/kballard/go-shellquote"

	"github.com/onesort/onesort/job"
)

const (
	closeCall = 1.1 // the ratio of costs that short trials cannot tell from 1
	growth    = 2   // a recommended command must still work on so many times the rows
)

// goals has each goal's cost, and its words in a reason.
var goals = map[Goal]struct {
	cost        func(Candidate) float64
	best, share string
}{
	Time:   {func(c Candidate) float64 { return c.Seconds }, "is the fastest", "time"},
	CPU:    {func(c Candidate) float64 { return c.CPUSeconds }, "uses the least CPU time", "CPU time"},
	Memory: {func(c Candidate) float64 { return float64(c.PeakBytes) }, "uses the least memory", "memory"},
}

// holds reports whether c fits so many rows.
func (c Candidate) holds(rows int64) bool { return c.Fits && (c.MostRows == 0 || c.MostRows >= rows) }

// ranked returns the candidates that keep lets through, the best first.
func (a *Advice) ranked(goal Goal, keep func(Candidate) bool) []Candidate {
	cost := goals[goal].cost
	list := slices.DeleteFunc(slices.Clone(a.Candidates), func(c Candidate) bool { return !keep(c) })
	slices.SortStableFunc(list, func(x, y Candidate) int {
		return cmp.Or(cmp.Compare(cost(x), cost(y)), cmp.Compare(x.Seconds, y.Seconds))
	})
	return list
}

// shortlist ranks the candidates whose command survives growth. If none does,
// it ranks all that fit.
func (a *Advice) shortlist(goal Goal) []Candidate {
	if list := a.ranked(goal, func(c Candidate) bool { return c.auto || c.holds(growth*a.Rows) }); len(list) > 0 {
		return list
	}
	return a.ranked(goal, func(c Candidate) bool { return c.Fits })
}

// decide chooses among the candidates, and says why.
func (a *Advice) decide(j job.Job, opts Options) (err error) {
	list := a.shortlist(opts.Goal)
	if len(list) == 0 {
		a.Reason = j.Errorf("No engine fits: give it more --memory, or a --temp-dir on a larger disk.").Error()
		return nil
	}
	a.Best = map[Goal]string{}
	for goal := range goals {
		a.Best[goal] = a.shortlist(goal)[0].Engine
	}
	winner, goal := list[0], goals[opts.Goal]
	a.Engine = winner.Engine
	for _, c := range list[1:] {
		if goal.cost(c) <= closeCall*goal.cost(winner) {
			a.TooClose = append(a.TooClose, c.Engine)
		}
	}

	fitting := a.ranked(opts.Goal, func(c Candidate) bool { return c.Fits })
	switch {
	case len(fitting) == 1:
		a.Reason = fmt.Sprintf("Only %s fits.", a.Engine)
	case fitting[0].Engine != a.Engine:
		a.Reason = fmt.Sprintf("%s %s today, but would refuse the job past about %s rows. %s is the best that survives growth.",
			fitting[0].Engine, goal.best, roughly(fitting[0].MostRows), a.Engine)
	case len(a.TooClose) > 0:
		rivals := english.WordSeries(append([]string{a.Engine}, a.TooClose...), "and")
		a.Reason = fmt.Sprintf("It is too close to call between %s, with %s just ahead.", rivals, a.Engine)
	default:
		a.Reason = fmt.Sprintf("%s %s: %s takes %.1f times the %s.", a.Engine, goal.best, fitting[1].Engine, goal.cost(fitting[1])/goal.cost(winner), goal.share)
	}
	a.explainGrowth(winner, opts.Goal)
	a.Command, err = command(j, winner, opts.Binary)
	return err
}

// explainGrowth says at what size the choice changes.
func (a *Advice) explainGrowth(winner Candidate, goal Goal) {
	if winner.MostRows == 0 {
		return
	}
	note := fmt.Sprintf("%s fits up to about %s rows in this much memory", winner.Engine, roughly(winner.MostRows))
	if next := a.ranked(goal, func(c Candidate) bool { return c.holds(growth * winner.MostRows) }); len(next) > 0 {
		a.Successor = next[0].Engine
		note += "; past that, the choice is " + a.Successor
	}
	if winner.auto {
		note += ". The command says auto, which changes to external by itself"
	}
	a.Notes = append(a.Notes, note)
}

// roughly writes a count to two significant digits.
func roughly(n int64) string {
	unit := int64(1)
	for n/unit >= 100 {
		unit *= 10
	}
	return humanize.Comma(n / unit * unit)
}

// command returns the shell command that has c do j.
func command(j job.Job, c Candidate, binary string) (string, error) {
	if c.program != nil {
		cmd, err := c.program.Cmd(j)
		if err != nil {
			return "", err
		}
		return shellquote.Join(slices.Concat([]string{"env"}, cmd.Env[len(os.Environ()):], cmd.Args)...), nil
	}
	engine := c.Engine
	if c.auto {
		engine = "auto"
	}
	words := append([]string{filepath.Base(cmp.Or(binary, "onesort")), "sort", "--engine", engine}, j.Args()...)
	if slices.ContainsFunc(j.Inputs, func(path string) bool { return strings.HasPrefix(path, "-") }) {
		words = append(words, "--")
	}
	return shellquote.Join(append(words, j.Inputs...)...), nil
}
