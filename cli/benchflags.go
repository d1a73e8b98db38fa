package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/harness"
	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/internal/workload"
	"github.com/onesort/onesort/peers"
)

type benchFlags struct {
	suite, pattern string
	choice         harness.Choice

	grid         workload.Grid
	rows, memory []string

	files, commands []string

	count                 int
	budget, timeout       time.Duration
	dir, output           string
	list, clear, progress bool
}

// workloadFlags describe workloads of the user's own, in place of a suite.
var workloadFlags = []string{"input", "shape", "rows", "seed", "key", "key-type", "memory", "workers", "pipe"}

func (b *benchFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	b.suite = "quick"
	addChoice(cmd, &b.suite, "suite", strings.Join(suite.Names(), "|"), "a named set of cases", suite.Names()...)
	flags.StringVar(&b.pattern, "run", "", "only the cases whose names match `REGEXP`")
	flags.StringSliceVar(&b.choice.Targets, "target", nil, "only the cases that the full suite's `TARGETS` need")
	flags.Float64Var(&b.choice.Scale, "scale", 1, "multiply the suite's row counts by `FACTOR`")
	flags.BoolVar(&b.list, "list", false, "print the cases' names, and measure nothing")

	flags.StringArrayVar(&b.grid.Files, "input", nil, "your own `FILE` or folder (repeatable)")
	flags.StringSliceVar(&b.grid.Shapes, "shape", []string{gen.DefaultShape}, "`SHAPES` of generated data, as in gen")
	flags.StringSliceVar(&b.rows, "rows", []string{"5M"}, "`COUNTS` of generated rows")
	flags.Var(decimal.Flag(&b.grid.Base.Seed, workload.DefaultSeed), "seed", "of generated data, and of the samples' order")
	flags.StringVar(&b.grid.Base.Key, "key", "", "the key's `COLUMN`; generated data has text keys in 1 and int keys in 2")
	addChoice(cmd, &b.grid.Base.Text, "key-type", "int|text", "how keys compare", false, true)
	flags.StringSliceVar(&b.memory, "memory", nil, "`SIZES` to cap the process at")
	flags.IntSliceVar(&b.grid.Workers, "workers", nil, "`COUNTS` of workers")
	addChoice(cmd, &b.grid.Base.Pipe, "pipe", "none|in|out|both", "the ends of the job that are pipes",
		"", workload.PipeIn, workload.PipeOut, workload.PipeBoth)

	flags.StringSliceVar(&b.choice.Engines, "engine", nil, "`NAMES` of engines or shipped peers, in place of the suite's (repeatable)")
	flags.StringArrayVar(&b.files, "engine-file", nil, "also the program in `FILE.toml` (repeatable)")
	flags.StringArrayVar(&b.commands, "exec", nil, "also a shell `COMMAND` that sorts $IN to $OUT (repeatable)")
	addChoice(cmd, &b.choice.AnyTies, "ties", "stable|any", "the order of equal keys that those two are held to", false, true)

	flags.Var(decimal.Flag(&b.count, 10), "count", "samples of each case; unless this is given, slow programs get fewer")
	flags.DurationVar(&b.budget, "budget", 0, "time for one case's samples, in place of the suite's")
	flags.DurationVar(&b.timeout, "timeout", 10*time.Minute, "time for one sample")
	flags.StringVarP(&b.output, "output", "o", "", "write the samples to `FILE`")
	flags.StringVar(&b.dir, "dir", "", "keep data sets and outputs in `DIR` (default in the user's cache folder)")
	flags.BoolVar(&b.clear, "clear-cache", false, "remove the data sets there, and measure nothing")
	flags.BoolVar(&b.progress, "progress", false, "log each step on stderr")

	for _, name := range workloadFlags {
		cmd.MarkFlagsMutuallyExclusive(name, "suite")
		cmd.MarkFlagsMutuallyExclusive(name, "target")
		cmd.MarkFlagsMutuallyExclusive(name, "scale")
	}
	for _, name := range []string{"shape", "rows"} {
		cmd.MarkFlagsMutuallyExclusive(name, "input")
	}
}

func (b *benchFlags) validate() error {
	switch {
	case b.count < 1 || b.count > harness.MaxCount:
		return fmt.Errorf("--count must be from 1 to %d", harness.MaxCount)
	case !(b.choice.Scale > 0 && b.choice.Scale <= 1e6):
		return errors.New("--scale must be above 0, and at most a million")
	case b.budget < 0 || b.timeout < 0:
		return errors.New("--budget and --timeout cannot be negative")
	case b.grid.Base.Seed == 0:
		return errors.New("--seed must be 1 or more")
	case slices.ContainsFunc(b.grid.Workers, func(n int) bool { return n < 1 }):
		return errors.New("--workers must be 1 or more")
	}
	return nil
}

func (b *benchFlags) plan(cmd *cobra.Command) (plan harness.Plan, err error) {
	plan = harness.Plan{
		Cache: dataset.Cache{Dir: b.dir}, Count: b.count, Seed: b.grid.Base.Seed, Timeout: b.timeout,
		Header: results.Header{Command: benchCommandLine(cmd), Version: buildVersion(), Scale: b.choice.Scale},
	}
	if err := b.validate(); err != nil {
		return plan, err
	}
	if b.dir == "" {
		if plan.Cache, err = dataset.DefaultCache(); err != nil {
			return plan, fmt.Errorf("%w; name a folder with --dir", err)
		}
	}
	cases, err := b.cases(cmd.Flags())
	if err != nil {
		return plan, err
	}
	if err := b.completeChoice(cmd.Flags()); err != nil {
		return plan, err
	}
	binary, err := os.Executable()
	if err != nil {
		return plan, err
	}
	plan.Suite, plan.Programs, err = b.choice.Apply(cmd.Context(), cases, binary)
	return plan, err
}

func (b *benchFlags) cases(flags *pflag.FlagSet) (suite.Suite, error) {
	if flags.Changed("target") && !flags.Changed("suite") {
		return suite.Named("full")
	}
	if !slices.ContainsFunc(workloadFlags, flags.Changed) {
		return suite.Named(b.suite)
	}
	grid := b.grid
	for _, text := range b.rows {
		rows, err := decimal.Parse[int64](text)
		if err != nil {
			return suite.Suite{}, fmt.Errorf("--rows %q: %w", text, err)
		}
		if rows == 0 || rows > 1<<62 {
			return suite.Suite{}, errors.New("--rows must be from 1 to 2^62")
		}
		grid.Rows = append(grid.Rows, rows)
	}
	for _, text := range b.memory {
		var size sizeFlag
		if err := size.Set(text); err != nil {
			return suite.Suite{}, fmt.Errorf("--memory: %w", err)
		}
		grid.Memory = append(grid.Memory, int64(size))
	}
	workloads, err := grid.Workloads()
	return suite.Of(workloads...), err
}

func (b *benchFlags) completeChoice(flags *pflag.FlagSet) (err error) {
	if b.choice.Pattern, err = regexp.Compile(b.pattern); err != nil {
		return fmt.Errorf("--run: %w", err)
	}
	if flags.Changed("count") || flags.Changed("budget") {
		b.choice.Budget = &b.budget
	}
	for _, file := range b.files {
		program, err := peers.Load(file)
		if err != nil {
			return err
		}
		b.choice.Outside = append(b.choice.Outside, program)
	}
	for _, command := range b.commands {
		b.choice.Outside = append(b.choice.Outside, peers.Exec(command))
	}
	return nil
}

// benchCommandLine returns a command that makes the same measurements. It
// leaves out the flags that only say where things go on this machine.
func benchCommandLine(cmd *cobra.Command) string {
	words := strings.Fields(cmd.CommandPath())
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if !slices.Contains([]string{"dir", "output", "progress"}, flag.Name) {
			for _, value := range values {
				words = append(words, "--"+flag.Name, value)
			}
		}
	})
	return shellquote.Join(words...)
}
