package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/onesort/onesort/cli/internal/binaries"
	"github.com/onesort/onesort/cli/internal/suite"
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

	selection gate.Selection // --bench, parsed
	deadline  time.Time      // when the budget ends
}

func gateCommand() *cobra.Command {
	g := gateFlags{threshold: gate.DefaultThreshold}
	cmd := &cobra.Command{
		Use:   "gate {OLD.txt NEW.txt | --base REF [PACKAGES] [-- GO TEST FLAGS] | --binaries OLD NEW}",
		Short: "Pass or fail a change on performance",
		Long: `Pass or fail a change on performance.

With --base, measure the benchmarks of any Go module against its merge base with
REF, in random pairs and code layouts, until each is decided. With two files in
Go benchmark format, judge what they hold. With --binaries, measure two builds of
onesort on the workloads of "onesort bench", for time and peak memory.

Exit status: 0 pass, 1 regression, 2 error, 3 the evidence allows no verdict.`,
		Example: `  onesort gate --base main
  onesort gate --base origin/main --bench Parse --threshold 3% ./parser -- -tags purego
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
	flags.BoolVar(&g.progress, "progress", false, "log each round on stderr")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.MarkFlagsMutuallyExclusive("base", "binaries")
	return cmd
}

func (g *gateFlags) judge(cmd *cobra.Command, args []string) (*gate.Report, error) {
	policy, err := g.readPolicy(cmd)
	if err != nil {
		return nil, err
	}
	if g.selection, err = gate.ParseSelection(g.bench); err != nil {
		return nil, err
	}
	g.deadline = time.Now().Add(g.budget)

	switch {
	case g.budget <= 0:
		return nil, errors.New("--budget must be more than zero")
	case !g.binaries && (cmd.Flags().Changed("suite") || cmd.Flags().Changed("scale")):
		return nil, errors.New("--suite and --scale need --binaries")
	case cmd.Flags().Changed("base"):
		return g.judgeWorkTree(cmd, args, policy)
	case len(args) != 2:
		return nil, errors.New("gate takes two results files, --base REF, or --binaries OLD NEW")
	case g.binaries:
		return g.judgeBinaries(cmd, [2]string(args), policy)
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
	var sides [2]*gate.Results
	for i, path := range paths {
		results, err := gate.ReadFile(path)
		if err != nil {
			return nil, err
		}
		results.Select(g.selection)
		sides[i] = results
	}
	return gate.Compare(sides[gate.Old], sides[gate.New], policy), nil
}

func (g *gateFlags) judgeWorkTree(cmd *cobra.Command, args []string, policy gate.Policy) (*gate.Report, error) {
	config := gotest.Config{Base: g.base, Selection: g.selection, Packages: args}
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		config.Packages, config.Flags = args[:dash], args[dash:]
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Building the work tree and its merge base with %s\n", g.base)
	sampler, err := gotest.Build(cmd.Context(), config)
	if err != nil {
		return nil, err
	}
	defer sampler.Close()
	fmt.Fprintf(cmd.ErrOrStderr(), "Measuring against %.12s\n", sampler.Commit)
	return g.measure(cmd, sampler, policy)
}

func (g *gateFlags) judgeBinaries(cmd *cobra.Command, paths [2]string, policy gate.Policy) (*gate.Report, error) {
	workloads, suiteErr := suite.Load(g.suite, g.scale)
	cache, cacheErr := dataset.DefaultCache()
	if err := errors.Join(suiteErr, cacheErr); err != nil {
		return nil, err
	}
	sampler, err := binaries.New(paths, workloads, g.selection, cache)
	if err != nil {
		return nil, err
	}
	return g.measure(cmd, sampler, policy)
}

func (g *gateFlags) measure(cmd *cobra.Command, sampler gate.Sampler, policy gate.Policy) (*gate.Report, error) {
	options := gate.Options{Policy: policy, Budget: time.Until(g.deadline), Seed: rand.Uint64()}
	stderr := cmd.ErrOrStderr()
	if g.progress {
		options.Progress = func(round, open int) { fmt.Fprintf(stderr, "round %d: %d undecided\n", round, open) }
	} else if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		// A line rewritten between rounds: an animation would disturb the timings.
		const clearLine = "\r\x1b[K"
		options.Progress = func(round, open int) { fmt.Fprintf(stderr, clearLine+"round %d: %d undecided", round, open) }
		defer fmt.Fprint(stderr, clearLine)
	}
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
	_, err := io.WriteString(w, format())
	return err
}
