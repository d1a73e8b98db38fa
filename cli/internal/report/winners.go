package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/table"
	"github.com/onesort/onesort/internal/units"
)

// A cost is a quantity of which less is better.
type cost struct {
	unit, noun, file, title string
}

var costs = []cost{
	{results.Time, "time", "time", "Fastest"},
	{results.CPU, "CPU time", "cpu", "Least CPU time"},
	{results.PeakRSS, "memory", "memory", "Least memory"},
}

// engineCases returns a workload's cases that are one engine each.
func engineCases(run *results.Run, w results.Workload) []*results.Case {
	return slices.DeleteFunc(run.CasesOf(w.Name), func(c *results.Case) bool {
		return run.Program(c.Program).Role != results.Own || c.Program == "auto" || c.Program == "go-api"
	})
}

// A ranking is the engines that did one workload within its memory cap, the best first.
type ranking struct {
	winners []string // the best, and those that benchstat cannot tell from it
	lead    float64  // the next engine's cost over a sole winner's; 0 if there is none
}

func rank(run *results.Run, w results.Workload, unit string) (r ranking) {
	cases := slices.DeleteFunc(engineCases(run, w), func(c *results.Case) bool { return len(c.Values[unit]) == 0 || overrun(w, c) != "" })
	middle := func(c *results.Case) float64 { s, _ := c.Summary(unit); return s.Median }
	slices.SortStableFunc(cases, func(a, b *results.Case) int { return cmp.Compare(middle(a), middle(b)) })
	for i, c := range cases {
		if i == 0 || !differ(cases[0], c, unit) {
			r.winners = append(r.winners, c.Program)
		}
	}
	if len(r.winners) == 1 && len(cases) > 1 && middle(cases[0]) > 0 {
		r.lead = middle(cases[1]) / middle(cases[0])
	}
	return r
}

// winnerSection says which engine wins on each workload that has several.
func winnerSection(run *results.Run) section {
	contests := slices.DeleteFunc(slices.Clone(run.Workloads), func(w results.Workload) bool { return len(engineCases(run, w)) < 2 })
	t := table.New("Workload")
	for _, c := range costs {
		t.Left(c.title)
	}
	for _, w := range contests {
		cells := []string{w.Title}
		for _, c := range costs {
			cells = append(cells, strings.Join(rank(run, w, c.unit).winners, " ≈ "))
		}
		t.Add(cells...)
	}
	s := section{Title: "Which engine to use", Tables: []*table.Table{t}}
	for _, p := range run.Programs {
		if sentence := describeEngine(run, contests, p.Name); sentence != "" {
			s.Notes = append(s.Notes, sentence)
		}
	}
	s.Notes = append(s.Notes, "Engines joined by ≈ are tied: benchstat cannot tell their samples apart.")
	if grid := largestGrid(run, contests); len(grid.sizes) > 1 && len(grid.limits) > 1 {
		for _, c := range costs {
			s.Charts = append(s.Charts, grid.chart(c))
		}
	}
	return s
}

// describeEngine sums an engine up in one sentence, or returns "" if it had no contest.
func describeEngine(run *results.Run, contests []results.Workload, engine string) string {
	entered, refused, wins := 0, 0, make([]int, len(costs))
	bestLead, leadWords := 0.0, ""
	for _, w := range contests {
		own := run.Case(results.ID{Workload: w.Name, Program: engine})
		if !slices.Contains(engineCases(run, w), own) {
			continue
		}
		if entered++; own.Failure != "" {
			refused++
		}
		for i, c := range costs {
			if r := rank(run, w, c.unit); slices.Contains(r.winners, engine) {
				if wins[i]++; r.lead > bestLead {
					bestLead, leadWords = r.lead, fmt.Sprintf("; its clearest lead is %s in %s, on %s", formatTimes(r.lead), c.noun, w.Title)
				}
			}
		}
	}
	if entered == 0 {
		return ""
	}
	sentence := fmt.Sprintf("%s wins or ties on time in %d of %s, on CPU time in %d and on memory in %d%s",
		engine, wins[0], english.Plural(entered, "workload", ""), wins[1], wins[2], leadWords)
	if refused > 0 {
		sentence += fmt.Sprintf("; it cannot do %d of them", refused)
	}
	return sentence + "."
}

// A grid is workloads that differ only in their rows and their limits.
type grid struct {
	run       *results.Run
	workloads []results.Workload
	sizes     []int64
	limits    []limits
}

type limits struct {
	memory        int64 // 0 for no cap
	cpus, workers int
}

func limitsOf(run *results.Run, w results.Workload) limits {
	return limits{w.Memory, cmp.Or(w.CPUs, run.Machine.CPUs), w.Workers}
}

func (l limits) lines() (cores, memory string) {
	cores, memory = english.Plural(l.cpus, "CPU", "CPUs"), "no memory cap"
	if l.workers > 0 {
		cores = english.Plural(l.workers, "worker", "")
	}
	if l.memory > 0 {
		memory = units.FormatSize(l.memory) + " of memory"
	}
	return cores, memory
}

func largestGrid(run *results.Run, workloads []results.Workload) grid {
	const mostSizes, mostLimits = 5, 12 // that the chart has room for
	g, families := grid{run: run}, map[string][]results.Workload{}
	for _, w := range workloads {
		rest := w
		for _, d := range dimensions {
			_, rest.Name = d.split(rest)
		}
		if families[rest.Name] = append(families[rest.Name], w); len(families[rest.Name]) > len(g.workloads) {
			g.workloads = families[rest.Name]
		}
	}
	for _, w := range g.workloads {
		g.sizes, g.limits = append(g.sizes, w.Rows), append(g.limits, limitsOf(run, w))
	}
	slices.Sort(g.sizes)
	slices.SortFunc(g.limits, func(a, b limits) int { // no cap wraps around to the end
		return cmp.Or(cmp.Compare(uint64(a.memory-1), uint64(b.memory-1)), cmp.Compare(a.cpus, b.cpus), cmp.Compare(a.workers, b.workers))
	})
	g.sizes, g.limits = slices.Compact(g.sizes), slices.Compact(g.limits)
	g.sizes, g.limits = g.sizes[max(len(g.sizes)-mostSizes, 0):], g.limits[:min(len(g.limits), mostLimits)]
	return g
}

// chart draws the map of winners: a column for each size, and a row for each limit.
func (g grid) chart(c cost) chart {
	const left, top, pitch, gap = 128, 84, 42, 3
	out := newChart("winners-"+c.file, c.title+", by size and limits", sharedTitle(g.workloads), narrowWidth)
	out.Height = top + pitch*float64(len(g.limits)) + 14
	width := (narrowWidth - left - 14) / float64(len(g.sizes))
	for x, rows := range g.sizes {
		out.text("centre muted", left+width*(float64(x)+0.5), top-8, units.FormatCount(rows)+" rows")
	}
	for y, l := range g.limits {
		cores, memory := l.lines()
		out.text("", margin, top+pitch*float64(y)+17, memory)
		out.text("muted", margin, top+pitch*float64(y)+31, cores)
	}
	for _, w := range g.workloads {
		x, y, winners := slices.Index(g.sizes, w.Rows), slices.Index(g.limits, limitsOf(g.run, w)), rank(g.run, w, c.unit).winners
		if x < 0 || y < 0 || len(winners) == 0 {
			continue
		}
		at := point{left + width*float64(x), top + pitch*float64(y)}
		room, middle, class := int(width/6.4), at.X+(width-gap)/2, "cell "+colour(g.run, winners[0])
		switch len(winners) {
		case 1:
			out.text("centre strong", middle, at.Y+24, shorten(winners[0], room))
		default:
			class += " tied"
			rivals := winners[1]
			if len(winners) > 2 {
				rivals = fmt.Sprint(len(winners)-1, " others")
			}
			out.text("centre", middle, at.Y+17, shorten(winners[0], room))
			out.text("centre small muted", middle, at.Y+31, shorten("≈ "+rivals, room))
		}
		out.Bars = append(out.Bars, box{class, at.X, at.Y, width - gap, pitch - gap})
	}
	return out
}
