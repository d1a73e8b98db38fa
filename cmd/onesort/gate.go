package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/bench/gate"
	"github.com/onesort/onesort/bench/gate/gotest"
)

func init() { commands = append(commands, gateCommand) }

type gateFlags struct {
	threshold                gate.Threshold
	policy, base, bench      string
	budget                   time.Duration
	json, markdown, progress bool
}

func gateCommand() *cobra.Command {
	g := gateFlags{threshold: gate.DefaultThreshold}
	cmd := &cobra.Command{
		Use:   "gate {OLD.txt NEW.txt | --base REF [PACKAGES] [-- GO TEST FLAGS]}",
		Short: "Pass or fail a change on performance",
		Long: `Pass or fail a change on performance.

With --base, measure the benchmarks of any Go module against its merge base with
REF, in random pairs and code layouts, until each is decided. With two files in
Go benchmark format, judge what they hold.

Exit status: 0 pass, 1 regression, 2 error, 3 the evidence allows no verdict.`,
		Example: `  onesort gate --base main
  onesort gate --base origin/main --bench Parse --threshold 3% ./parser -- -benchmem
  onesort gate old.txt new.txt`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := g.judge(cmd, args)
			if err != nil {
				return err
			}
			if err := g.print(cmd.OutOrStdout(), report); err != nil {
				return err
			}
			return map[gate.Verdict]error{gate.Regression: exitNo, gate.Undecided: exitUndecided}[report.Verdict]
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&g.base, "base", "", "measure the work tree against its merge base with git `REF`")
	flags.Var(&g.threshold, "threshold", "how much worse is a regression")
	flags.StringVar(&g.policy, "policy", "", "thresholds by benchmark and unit, from `FILE.toml`")
	flags.StringVar(&g.bench, "bench", "", "only the benchmarks that match `REGEXP`, as in go test")
	flags.DurationVar(&g.budget, "budget", 2*time.Minute, "time for measuring, once both sides have compiled")
	flags.BoolVar(&g.json, "json", false, "print the report as JSON")
	flags.BoolVar(&g.markdown, "markdown", false, "print the report as Markdown")
	flags.BoolVar(&g.progress, "progress", false, "log each round on stderr")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}

func (g *gateFlags) judge(cmd *cobra.Command, args []string) (*gate.Report, error) {
	policy, err := g.readPolicy(cmd)
	if err != nil {
		return nil, err
	}
	// A signal must leave time to remove the builds.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	switch {
	case g.budget <= 0:
		return nil, errors.New("--budget must be more than zero")
	case cmd.Flags().Changed("base"):
		return g.judgeWorkTree(ctx, cmd, args, policy)
	case len(args) != 2:
		return nil, errors.New("gate takes two results files, or --base REF")
	case cmd.Flags().Changed("budget"):
		return nil, errors.New("--budget is for measuring; two files are judged as they are")
	}
	return g.judgeFiles(args, policy)
}

func (g *gateFlags) readPolicy(cmd *cobra.Command) (policy gate.Policy, err error) {
	if g.policy != "" {
		policy, err = gate.ReadPolicy(g.policy)
	}
	if g.policy == "" || cmd.Flags().Changed("threshold") {
		policy.Threshold = g.threshold
	}
	return policy, err
}

func (g *gateFlags) judgeFiles(paths []string, policy gate.Policy) (*gate.Report, error) {
	selection, err := gate.ParseSelection(g.bench)
	if err != nil {
		return nil, err
	}
	var sides [2]*gate.Results
	for i, path := range paths {
		if sides[i], err = gate.ReadFile(path); err != nil {
			return nil, err
		}
		sides[i].Select(selection)
	}
	return gate.Compare(sides[gate.Old], sides[gate.New], policy), nil
}

func (g *gateFlags) judgeWorkTree(ctx context.Context, cmd *cobra.Command, args []string, policy gate.Policy) (*gate.Report, error) {
	config := gotest.Config{Base: g.base, Bench: g.bench, Packages: args}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		config.Packages, config.Flags = args[:dash], args[dash:]
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Building the work tree and its merge base with %s\n", g.base)
	sampler, err := gotest.Build(ctx, config)
	if err != nil {
		return nil, err
	}
	defer sampler.Close()
	fmt.Fprintf(cmd.ErrOrStderr(), "Measuring against %.12s, for at most %v\n", sampler.Commit, g.budget)
	return g.measure(ctx, cmd.ErrOrStderr(), sampler, policy)
}

func (g *gateFlags) measure(ctx context.Context, stderr io.Writer, sampler gate.Sampler, policy gate.Policy) (*gate.Report, error) {
	options := gate.Options{Policy: policy, Budget: g.budget, Seed: rand.Uint64()}
	if g.progress {
		options.Progress = func(round, open int) { fmt.Fprintf(stderr, "round %d: %d undecided\n", round, open) }
	}
	return gate.Run(ctx, sampler, options)
}

func (g *gateFlags) print(w io.Writer, report *gate.Report) error {
	if g.json {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	}
	format := report.Text
	if g.markdown {
		format = report.Markdown
	}
	_, err := io.WriteString(w, format())
	return err
}
