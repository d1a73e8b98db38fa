package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/harness"
	"github.com/onesort/onesort/cli/internal/report"
)

func init() { commands = append(commands, benchCommand) }

func benchCommand() *cobra.Command {
	var b benchFlags
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure engines and outside programs",
		Long: `Measure engines and outside programs, and print a comparison.

Each sample is a fresh process, and its output is verified. With no flags, this
runs the three engines on four generated data sets, in under a minute.

The samples are written in Go benchmark format to the file that -o names, or to
stdout if that is redirected.

Exit status: 0 all is well, 1 a program failed or was wrong, 2 error.`,
		Example: `  onesort bench
  onesort bench --input visits.tsv --engine parallel --engine duckdb
  onesort bench --shape zipf,uniform --rows 1M,10M -o results.txt && benchstat -col /engine results.txt
  onesort bench --exec 'my-sorter "$IN" > "$OUT"' --ties any
  onesort bench --input catalog.csv -k price --keep-line --memory 64M,1G`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return b.run(cmd) },
	}
	b.register(cmd)
	cmd.AddCommand(&cobra.Command{
		Use:                harness.StepCommand,
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(1),
		RunE:               func(cmd *cobra.Command, args []string) error { return harness.Step(cmd.Context(), args) },
	})
	return cmd
}

func (b *benchFlags) run(cmd *cobra.Command) error {
	plan, err := b.plan(cmd)
	switch {
	case err != nil:
		return err
	case b.clear:
		removed, err := plan.Cache.Clear()
		fmt.Fprintf(cmd.ErrOrStderr(), "removed %d data sets from %s\n", removed, plan.Cache.Dir)
		return err
	case b.list:
		for _, c := range plan.Suite.Cases {
			fmt.Fprintln(cmd.OutOrStdout(), c.ID())
		}
		return nil
	}

	run, err := b.measure(cmd.Context(), plan, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	comparison := cmd.OutOrStdout()
	if b.output == "" && !isTerminal(comparison) {
		if err := run.Write(comparison); err != nil {
			return err
		}
		comparison = cmd.ErrOrStderr()
	}
	if err := report.WriteComparison(comparison, run); err != nil {
		return err
	}
	if !run.OK() {
		return exitNo
	}
	return nil
}

func (b *benchFlags) measure(ctx context.Context, plan harness.Plan, stderr io.Writer) (*results.Run, error) {
	switch {
	case b.progress:
		plan.Progress = func(done float64, doing string) { fmt.Fprintf(stderr, "%3.0f%% %s\n", 100*done, doing) }
	case isTerminal(stderr):
		const steps = 1000
		bar := progressbar.NewOptions(steps, progressbar.OptionSetWriter(stderr), progressbar.OptionSetWidth(20),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetPredictTime(false))
		defer func() { _ = bar.Clear() }()
		plan.Progress = func(done float64, doing string) {
			bar.Describe(fmt.Sprintf("%.42s", doing))
			_ = bar.Set(int(done * steps))
		}
	}
	if b.output == "" {
		return plan.Run(ctx)
	}
	return plan.RunTo(ctx, b.output)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
