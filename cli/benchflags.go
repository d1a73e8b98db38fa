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
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

type benchFlags struct {
	// The workloads are those of the grid if one of workloadFlags is given.
	grid          suite.Grid
	options       jobFlags
	workloadFlags []string

	suite, pattern string
	targets        []string
	scale          float64

	engines []string
	outside outsideFlags

	count                 int
	budget, timeout       time.Duration
	dir, output           string
	list, clear, progress bool
}

func (b *benchFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	b.grid.AddFlags(flags)
	b.options.add(cmd, job.Result, job.Resource)
	flags.VisitAll(func(flag *pflag.Flag) { b.workloadFlags = append(b.workloadFlags, flag.Name) })

	flags.StringVar(&b.suite, "suite", "quick", "the cases to measure: quick, full, scaling or a `FILE.toml`")
	flags.StringVar(&b.pattern, "run", "", "only the cases whose names match `REGEXP`")
	flags.StringSliceVar(&b.targets, "target", nil, "only the cases that these `TARGETS` of the suite need")
	flags.Float64Var(&b.scale, "scale", 1, "multiply the suite's row counts by `FACTOR`")
	flags.BoolVar(&b.list, "list", false, "print the cases' names, and measure nothing")

	flags.StringSliceVar(&b.engines, "engine", nil, "`NAMES` of engines or shipped peers, in place of the suite's (repeatable)")
	b.outside.add(cmd)

	flags.Var(decimal.Flag(&b.count, 10), "count", "samples of each case; unless this is given, slow programs get fewer")
	flags.DurationVar(&b.budget, "budget", 0, "time for one case's samples, in place of the suite's")
	flags.DurationVar(&b.timeout, "timeout", 10*time.Minute, "time for one sample")
	flags.StringVarP(&b.output, "output", "o", "", "write the samples to `FILE`")
	flags.StringVar(&b.dir, "dir", "", "keep data sets and outputs in `DIR` (default in the user's cache folder)")
	flags.BoolVar(&b.clear, "clear-cache", false, "remove the data sets there, and measure nothing")
	flags.BoolVar(&b.progress, "progress", false, "log each step on stderr")

	for _, name := range []string{"suite", "target", "scale"} {
		for _, other := range b.workloadFlags {
			cmd.MarkFlagsMutuallyExclusive(other, name)
		}
	}
	for _, name := range []string{"shape", "rows", "form"} {
		cmd.MarkFlagsMutuallyExclusive(name, "input")
	}
}

func (b *benchFlags) plan(cmd *cobra.Command) (plan harness.Plan, err error) {
	plan = harness.Plan{
		Cache: dataset.Cache{Dir: b.dir}, Count: b.count, Seed: b.grid.Seed, Timeout: b.timeout,
		Header: results.Header{Command: b.commandLine(cmd), Version: buildVersion(), Scale: b.scale},
	}
	switch {
	case b.count < 1 || b.count > harness.MaxCount:
		return plan, fmt.Errorf("--count must be from 1 to %d", harness.MaxCount)
	case b.budget < 0 || b.timeout < 0:
		return plan, errors.New("--budget and --timeout cannot be negative")
	case b.dir == "":
		if plan.Cache, err = dataset.DefaultCache(); err != nil {
			return plan, fmt.Errorf("%w; name a folder with --dir", err)
		}
	}
	if plan.Suite, err = b.cases(cmd); err != nil {
		return plan, err
	}
	if err := b.choosePrograms(cmd, &plan); err != nil {
		return plan, err
	}
	if cmd.Flags().Changed("count") || cmd.Flags().Changed("budget") {
		for i := range plan.Suite.Cases {
			plan.Suite.Cases[i].Budget, plan.Suite.Cases[i].Samples = b.budget, 0
		}
	}
	return plan, plan.Suite.Validate()
}

func (b *benchFlags) cases(cmd *cobra.Command) (suite.Suite, error) {
	pattern, err := regexp.Compile(b.pattern)
	if err != nil {
		return suite.Suite{}, fmt.Errorf("--run: %w", err)
	}
	s, err := b.allCases(cmd)
	if err == nil && len(b.targets) > 0 {
		s, err = s.ForTargets(b.targets...)
	}
	if s = s.Matching(pattern); err == nil && len(s.Cases) == 0 {
		err = fmt.Errorf("no case of the suite matches %q; --list shows them", b.pattern)
	}
	return s, err
}

func (b *benchFlags) allCases(cmd *cobra.Command) (suite.Suite, error) {
	if !slices.ContainsFunc(b.workloadFlags, cmd.Flags().Changed) {
		return loadSuite(b.suite, b.scale)
	}
	options, err := b.options.job(cmd, nil, false)
	if err != nil {
		return suite.Suite{}, err
	}
	options.Stdin, options.Stdout = nil, nil
	workloads, err := b.grid.Workloads(options)
	return suite.Of(workloads, append(engineNames(), suite.Copy)...), err
}

// loadSuite adds the engines that were given to [Main] to a built-in suite.
func loadSuite(name string, scale float64) (suite.Suite, error) {
	s, err := suite.Load(name, scale)
	if !strings.HasSuffix(name, ".toml") {
		s = s.With(engineNames()[len(job.Engines()):]...)
	}
	return s, err
}

// engineCases returns the cases of a suite that run "onesort sort".
func engineCases(name string, scale float64) (suite.Suite, error) {
	s, err := loadSuite(name, scale)
	s.Cases = slices.DeleteFunc(s.Cases, func(c suite.Case) bool { return c.Program != "auto" && engineNamed(c.Program) == nil })
	return s, err
}

// choosePrograms puts the programs that flags name into the plan. Where a suite
// only notes that a peer is missing, one that was asked for is an error.
func (b *benchFlags) choosePrograms(cmd *cobra.Command, plan *harness.Plan) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	plan.Programs = harness.Builtin(binary, engineNames())
	if len(b.engines) > 0 {
		plan.Suite = plan.Suite.WithOnly(b.engines...).With(suite.Copy)
	}
	outside, err := b.outside.programs()
	named := slices.Clone(b.engines)
	for _, p := range outside {
		name := plan.Programs.AddOutside(p).Name
		plan.Suite, named = plan.Suite.With(name), append(named, name)
	}
	for _, name := range named {
		if p := plan.Programs[name]; p != nil {
			err = errors.Join(err, p.Identify(cmd.Context()))
		}
	}
	return err
}

// commandLine returns a command that makes the same measurements. It leaves out
// the flags that only say where things go on this machine.
func (b *benchFlags) commandLine(cmd *cobra.Command) string {
	words := strings.Fields(cmd.CommandPath())
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if _, isOption := flag.Value.(optionFlag); !isOption && !slices.Contains([]string{"dir", "output", "progress"}, flag.Name) {
			for _, value := range values {
				words = append(words, "--"+flag.Name, value)
			}
		}
	})
	return shellquote.Join(append(words, b.options.args...)...)
}

// outsideFlags name outside programs, to be measured beside the engines.
type outsideFlags struct {
	files, commands []string
	anyTies         bool
}

func (o *outsideFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.files, "engine-file", nil, "also the program in `FILE.toml` (repeatable)")
	cmd.Flags().StringArrayVar(&o.commands, "exec", nil, "also a shell `COMMAND` that sorts $IN to $OUT (repeatable)")
	addChoice(cmd, &o.anyTies, "ties", "stable|any", "the order of equal keys that outside programs are held to", false, true)
}

func (o *outsideFlags) programs() (programs []peers.Program, err error) {
	for _, file := range o.files {
		p, err := peers.Load(file)
		if err != nil {
			return nil, err
		}
		programs = append(programs, p)
	}
	for _, command := range o.commands {
		programs = append(programs, peers.Exec(command))
	}
	for i := range programs {
		if o.anyTies {
			programs[i].Ties = peers.AnyTies
		}
	}
	return programs, nil
}
