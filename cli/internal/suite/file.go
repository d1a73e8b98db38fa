package suite

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/kballard/go-shellquote"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/internal/units"
)

//go:embed builtin
var builtin embed.FS

// A file is a suite in TOML, as docs/bench.md describes it.
type file struct {
	Format int
	Budget time.Duration // for the groups that have none
	Cases  []struct {
		group
		Programs []string
	}
	Target []struct {
		group
		Name, Program string
		Against       []string
		Bounds, Mean  map[results.Measure]float64 // for each workload, and for their geometric mean
	}
}

// A group is workloads, each given as flags, and how to sample them.
type group struct {
	Workloads []string
	Budget    time.Duration
	Samples   int
	Headline  bool
}

// Load reads a built-in suite, or a file whose name ends in .toml. It
// multiplies the rows of the generated data sets by scale.
func Load(name string, scale float64) (Suite, error) {
	if !(scale > 0 && scale <= 1e6) {
		return Suite{}, errors.New("--scale must be above 0, and at most a million")
	}
	text, err := read(name)
	if err != nil {
		return Suite{}, err
	}
	s, err := parse(text, scale)
	if err != nil {
		return Suite{}, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

func read(name string) ([]byte, error) {
	if !strings.HasSuffix(name, ".toml") {
		text, err := builtin.ReadFile("builtin/" + name + ".toml")
		if err != nil {
			return nil, fmt.Errorf("unknown suite %q: choose quick, full, scaling or a .toml file", name)
		}
		return text, nil
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, units.MiB+1))
	if len(text) > units.MiB {
		return nil, fmt.Errorf("%s is too large: a suite file may have at most 1 MiB", name)
	}
	return text, err
}

func parse(text []byte, scale float64) (s Suite, err error) {
	var f file
	switch meta, err := toml.Decode(string(text), &f); {
	case err != nil:
		return s, err
	case f.Format != 1:
		return s, errors.New("a suite file starts with format = 1")
	case len(meta.Undecoded()) > 0:
		return s, fmt.Errorf("unknown key %s", meta.Undecoded()[0])
	}
	for _, cases := range f.Cases {
		cases.Budget = cmp.Or(cases.Budget, f.Budget)
		if _, err := s.add(cases.group, cases.Programs, scale); err != nil {
			return s, err
		}
	}
	for _, t := range f.Target {
		t.Budget = cmp.Or(t.Budget, f.Budget)
		rows, err := s.add(t.group, slices.Insert(t.Against, 0, t.Program), scale)
		if err != nil {
			return s, err
		}
		if len(t.Bounds)+len(t.Mean) == 0 || len(rows) == 0 {
			return s, fmt.Errorf("target %q needs workloads, and bounds or a mean", t.Name)
		}
		for row := range slices.Chunk(rows, 1) {
			err = cmp.Or(err, s.addTargets(t.Name, t.Bounds, row))
		}
		if err = cmp.Or(err, s.addTargets(t.Name, t.Mean, rows)); err != nil {
			return s, err
		}
	}
	return s.distinct(), nil
}

// addTargets adds a target for each bound.
func (s *Suite) addTargets(name string, bounds map[results.Measure]float64, rows [][]Case) error {
	for _, measure := range slices.Backward(slices.Sorted(maps.Keys(bounds))) { // speedup first
		if measure.Unit() == "" || math.IsNaN(bounds[measure]) || math.IsInf(bounds[measure], 0) {
			return fmt.Errorf("target %q needs a known measure and a number, not %s = %v", name, measure, bounds[measure])
		}
		s.Targets = append(s.Targets, compare(results.Target{Name: name, Measure: measure, Bound: bounds[measure]}, rows))
	}
	return s.Validate()
}

// compare completes t. In each row, the first case is set against the others.
func compare(t results.Target, rows [][]Case) results.Target {
	for _, cases := range rows {
		c := results.Comparison{Subject: cases[0].ID()}
		for _, other := range cases[1:] {
			c.Against = append(c.Against, other.ID())
		}
		t.Comparisons = append(t.Comparisons, c)
	}
	t.Path = rows[0][0].Program + ": " + rows[0][0].Workload.Title()
	if len(rows) > 1 {
		t.Path = fmt.Sprintf("%s: geometric mean of the %d workloads of %s", rows[0][0].Program, len(rows), t.Name)
	}
	return t
}

// add adds a group's cases to s, and returns them as a row for each workload.
// A program's name may be followed by further flags for its workload.
func (s *Suite) add(g group, programs []string, scale float64) (rows [][]Case, err error) {
	if g.Budget < 0 || g.Samples < 0 {
		return nil, errors.New("budget and samples cannot be negative")
	}
	for _, flags := range g.Workloads {
		first := len(rows)
		for i, program := range programs {
			words, err := shellquote.Split(program + " " + flags)
			if err != nil || strings.TrimSpace(program) == "" {
				return nil, fmt.Errorf("%q on %q: want a program and flags, quoted as in a shell", program, flags)
			}
			workloads, err := parseWorkloads(words[1:])
			if err != nil {
				return nil, fmt.Errorf("%q: %w", flags, err)
			}
			if i == 0 {
				rows = append(rows, make([][]Case, len(workloads))...)
			} else if first+len(workloads) != len(rows) {
				return nil, fmt.Errorf("%q: lists belong in workloads, not after a program", program)
			}
			for n, w := range workloads {
				c := Case{Workload: w, Program: words[0], Budget: g.Budget, Samples: g.Samples, Headline: g.Headline}
				c.unscaled, c.Workload.Data.Rows = c.ID().String(), scaled(w.Data.Rows, scale)
				s.Cases, rows[first+n] = append(s.Cases, c), append(rows[first+n], c)
			}
			if err := s.Validate(); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

// scaled multiplies a row count. The smallest data sets, which are there to
// show start-up time, stay as they are.
func scaled(rows int64, factor float64) int64 {
	const smallest = 1000
	if rows <= smallest {
		return rows
	}
	return int64(min(max(math.Round(float64(rows)*factor), smallest), 1<<62))
}
