package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/onesort/onesort/cli/internal/binaries"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/gate"
	"github.com/onesort/onesort/internal/gate/gotest"
)

func init() { commands = append(commands, gateCommand) }

type gateFlags struct {
	threshold                  gate.Threshold
	policy, base, bench, suite string
	scale                      float64
	binaries                   bool
	budget                     time.Duration
	json, markdown, progress   bool
	verbose, bisect            bool
	samples                    string
	shard                      gate.Shard

	deadline time.Time // when the budget ends
}

func gateCommand() *cobra.Command {
	g := gateFlags{threshold: gate.DefaultThreshold}
	cmd := &cobra.Command{
		Use:   "gate {OLD.txt NEW.txt | --base REF [PACKAGES] [-- GO TEST FLAGS] | --binaries OLD NEW}",
		Short: "Pass or fail a change on performance",
		Long: `Pass or fail a change on performance.

With --base, measure the benchmarks of any Go module against its merge base with
REF, in pairs and in random code layouts, until each is decided, and name the
functions that caused a regression. With two files in Go benchmark format, judge
what they hold. With --binaries, measure two builds of onesort on
the workloads of "onesort bench", for time and peak memory.

Exit status: 0 pass, 1 regression, 2 error, 3 the evidence allows no verdict.`,
		Example: `  onesort gate --base main
  onesort gate --base origin/main --bench Parse --threshold 3% ./parser -- -tags purego
  onesort gate --base v1.2.0 --bisect --samples evidence
  onesort gate old.txt new.txt
  onesort gate --binaries ./onesort-1.0 ./onesort`,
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
	flags.BoolVar(&g.binaries, "binaries", false, "the arguments are two onesort binaries to measure")
	flags.StringVar(&g.suite, "suite", "quick", "with --binaries: the suite of onesort bench")
	flags.Float64Var(&g.scale, "scale", 0.2, "with --binaries: multiply the suite's rows by this")
	flags.Var(&g.threshold, "threshold", "how much worse is a regression")
	flags.StringVar(&g.policy, "policy", "", "thresholds by benchmark and unit, from `FILE.toml`")
	flags.StringVar(&g.bench, "bench", "", "only the benchmarks that match `REGEXP`, as in go test")
	flags.DurationVar(&g.budget, "budget", 2*time.Minute, "time for building and measuring")
	flags.BoolVar(&g.json, "json", false, "print the report as JSON")
	flags.BoolVar(&g.markdown, "markdown", false, "print the report as Markdown")
	flags.BoolVar(&g.progress, "progress", false, "log each code layout on stderr")
	flags.BoolVar(&g.verbose, "verbose", false, "show every row, and not only those that did not pass")
	flags.StringVar(&g.samples, "samples", "", "keep old.txt, new.txt and the profiles of each regression in `DIR`")
	flags.BoolVar(&g.bisect, "bisect", false, "with --base: after a regression, find the commits at which it arose")
	flags.Var(&g.shard, "shard", "judge only this share of the benchmarks, such as 2/4")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.MarkFlagsMutuallyExclusive("base", "binaries")
	return cmd
}

func (g *gateFlags) judge(cmd *cobra.Command, args []string) (*gate.Report, error) {
	policy, err := g.readPolicy(cmd)
	if err != nil {
		return nil, err
	}
	if policy.Selection, err = gate.ParseSelection(g.bench); err != nil {
		return nil, err
	}
	policy.Shard, g.deadline = g.shard, time.Now().Add(g.budget)

	switch {
	case g.budget <= 0:
		return nil, errors.New("--budget must be more than zero")
	case !g.binaries && (cmd.Flags().Changed("suite") || cmd.Flags().Changed("scale")):
		return nil, errors.New("--suite and --scale need --binaries")
	case cmd.Flags().Changed("base"):
		return g.keepSamples(func() (*gate.Report, error) { return g.judgeWorkTree(cmd, args, policy) })
	case g.bisect:
		return nil, errors.New("--bisect needs --base")
	case len(args) != 2:
		return nil, errors.New("gate takes two results files, --base REF, or --binaries OLD NEW")
	case g.binaries:
		return g.keepSamples(func() (*gate.Report, error) { return g.judgeBinaries(cmd, [2]string(args), policy) })
	case cmd.Flags().Changed("budget") || g.samples != "":
		return nil, errors.New("--budget and --samples are for measuring; two files are judged as they are")
	}
	return g.judgeFiles(args, policy)
}

// keepSamples makes the folder of --samples first, so that a bad one wastes no time.
func (g *gateFlags) keepSamples(measure func() (*gate.Report, error)) (*gate.Report, error) {
	if g.samples == "" {
		return measure()
	}
	if err := os.MkdirAll(g.samples, 0o777); err != nil {
		return nil, err
	}
	report, err := measure()
	if err != nil {
		return nil, err
	}
	return report, report.WriteSamples(g.samples)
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
	var sides [2]*gate.Results
	for i, path := range paths {
		results, err := gate.ReadFile(path)
		if err != nil {
			return nil, err
		}
		sides[i] = results
	}
	return gate.Compare(sides[gate.Old], sides[gate.New], policy), nil
}

func (g *gateFlags) judgeWorkTree(cmd *cobra.Command, args []string, policy gate.Policy) (*gate.Report, error) {
	ctx, stderr := cmd.Context(), cmd.ErrOrStderr()
	config := gotest.Config{Base: g.base, Selection: policy.Selection, Shard: policy.Shard, Packages: args}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		config.Packages, config.Flags = args[:dash], args[dash:]
	}
	fmt.Fprintf(stderr, "Building the work tree and its merge base with %s\n", g.base)
	sampler, err := gotest.Build(ctx, config)
	if err != nil {
		return nil, err
	}
	defer sampler.Close()
	fmt.Fprintf(stderr, "Measuring against %.12s\n", sampler.Commit)
	report, err := g.measure(cmd, sampler, policy)
	if err != nil {
		return nil, err
	}
	sampler.Annotate(report)
	if report.Verdict != gate.Regression {
		return report, nil
	}

	fmt.Fprintln(stderr, "Profiling the regressions")
	if sampler.Explain(ctx, report, g.samples); !g.bisect {
		return report, context.Cause(ctx)
	}
	history, err := sampler.History(ctx)
	if err != nil {
		return nil, err
	}
	return report, report.Bisect(ctx, history, policy, func(ctx context.Context, from, to gate.Commit, policy gate.Policy) (*gate.Report, error) {
		fmt.Fprintf(stderr, "Bisecting %.12s..%.12s\n", from.ID, cmp.Or(to.ID, "work tree"))
		g.deadline = time.Now().Add(g.budget)
		config.Base, config.Head, config.Selection = from.ID, to.ID, policy.Selection
		step, err := gotest.Build(ctx, config)
		if err != nil {
			return nil, err
		}
		defer step.Close()
		return g.measure(cmd, step, policy)
	})
}

func (g *gateFlags) judgeBinaries(cmd *cobra.Command, paths [2]string, policy gate.Policy) (*gate.Report, error) {
	workloads, suiteErr := engineCases(g.suite, g.scale)
	cache, cacheErr := dataset.DefaultCache()
	if err := errors.Join(suiteErr, cacheErr); err != nil {
		return nil, err
	}
	sampler, err := binaries.New(paths, workloads, policy.Selection, cache)
	if err != nil {
		return nil, err
	}
	return g.measure(cmd, sampler, policy)
}

func (g *gateFlags) measure(cmd *cobra.Command, sampler gate.Sampler, policy gate.Policy) (*gate.Report, error) {
	stderr := cmd.ErrOrStderr()
	options := gate.Options{Policy: policy, Budget: time.Until(g.deadline)}
	var clearLine string
	if g.progress {
		options.Progress = func(layout, open int) { fmt.Fprintf(stderr, "layout %d: %d undecided\n", layout, open) }
	} else if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		// A line rewritten between layouts: an animation would disturb the timings.
		clearLine = "\r\x1b[K"
		options.Progress = func(layout, open int) { fmt.Fprintf(stderr, "%slayout %d: %d undecided", clearLine, layout, open) }
		defer fmt.Fprint(stderr, clearLine)
	}
	options.Warn = func(message string) { fmt.Fprintf(stderr, "%sonesort: %s\n", clearLine, message) }
	return gate.Run(cmd.Context(), sampler, options)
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
	_, err := io.WriteString(w, format(g.verbose))
	return err
}
