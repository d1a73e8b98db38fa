package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/onesort/onesort/conformance"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/internal/table"
)

func init() { commands = append(commands, conformCommand) }

type conformFlags struct {
	conformTargets
	suite                conformance.Suite
	pattern, export      string
	junit, markdown      string
	json, progress, list bool
}

func conformCommand() *cobra.Command {
	var c conformFlags
	cmd := &cobra.Command{
		Use:   "conform",
		Short: "Run the conformance suite on engines and outside programs",
		Long: `Run the conformance suite on every engine, or on the engines and programs named.

A command runs under "sh -c" and finds its job in the environment: it sorts $IN
into $OUT. It is held to the required cases, and to those of each feature that its
engine file declares. The exit status is 0 if all pass, and 1 if not.`,
		Example: `  onesort conform
  onesort conform --engine external --run '^spills/'
  onesort conform --exec 'my-sorter "$IN" > "$OUT"'
  onesort conform --engine-file mine.toml --engine duckdb --junit report.xml
  onesort conform --list --required
  onesort conform --export cases`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	c.addFlags(cmd)
	flags.StringVar(&c.pattern, "run", "", "only the cases whose group/name holds a match of `REGEXP`")
	flags.BoolVar(&c.suite.Required, "required", false, "only the cases that every sorter must pass")
	flags.StringVar(&c.cases, "cases", "", "run the files `DIR`/GROUP/NAME.txtar in place of the built-in cases")
	flags.DurationVar(&c.suite.Timeout, "timeout", conformance.DefaultTimeout, "time after which a case counts as hung")
	flags.Var(decimal.Flag(&c.suite.Parallel, 0), "parallel", "run `N` cases at once (default one per CPU, up to 4)")
	flags.BoolVar(&c.json, "json", false, "print the report as JSON")
	flags.StringVar(&c.junit, "junit", "", "also write JUnit XML to `FILE`")
	flags.StringVar(&c.markdown, "markdown", "", "also write the tables to `FILE` as Markdown")
	flags.StringVar(&c.suite.Failures, "failures", "", "save the inputs of failed cases in `DIR` (default the temporary folder)")
	flags.BoolVar(&c.list, "list", false, "list the cases and the features that they need, and run nothing")
	flags.StringVar(&c.export, "export", "", "write the cases to `DIR` as plain files, and run nothing")
	flags.BoolVar(&c.progress, "progress", false, "print plain lines of progress on stderr")
	for _, name := range []string{"engine", "engine-file", "exec", "junit", "markdown"} {
		cmd.MarkFlagsMutuallyExclusive("export", "list", name)
	}
	cmd.MarkFlagsMutuallyExclusive("export", "json")
	return cmd
}

func (c *conformFlags) run(cmd *cobra.Command) (err error) {
	if c.suite.Timeout <= 0 || c.suite.Parallel < 0 {
		return errors.New("--timeout and --parallel must be above zero")
	}
	if c.suite.Match, err = regexp.Compile(c.pattern); err != nil {
		return fmt.Errorf("--run: %w", err)
	}
	if c.cases != "" {
		if _, err := os.Stat(c.cases); err != nil {
			return err
		}
		c.suite.Cases = os.DirFS(c.cases)
	}
	if c.list {
		return c.printList(cmd.OutOrStdout())
	}
	if c.export != "" {
		n, err := c.suite.Export(c.export)
		if err == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "onesort: wrote %d cases to %s\n", n, c.export)
		}
		return err
	}

	targets, err := c.targets()
	if err != nil {
		return err
	}
	c.suite.Progress = conformProgress(cmd.ErrOrStderr(), c.progress)
	report, err := c.suite.Run(cmd.Context(), targets...)
	if errors.Is(err, conformance.ErrNoCases) {
		fmt.Fprintln(cmd.ErrOrStderr(), "onesort:", err)
		return exitNo
	} else if err != nil {
		return err
	}
	if err := c.write(cmd.OutOrStdout(), report); err != nil || report.OK() {
		return err
	}
	return exitNo
}

func (c *conformFlags) printList(stdout io.Writer) error {
	cases, err := c.suite.List()
	if err != nil {
		return err
	}
	if c.json {
		return json.NewEncoder(stdout).Encode(cases)
	}
	t := table.New("case", "needs")
	for _, c := range cases {
		t.Add(c.Name, cmp.Or(strings.Trim(fmt.Sprint(c.Needs), "[]"), "nothing (required)"))
	}
	_, err = io.WriteString(stdout, t.Text())
	return err
}

func (c *conformFlags) write(stdout io.Writer, report *conformance.Report) error {
	show := report.WriteText
	if c.json {
		show = report.WriteJSON
	}
	save := func(path string, write func(io.Writer) error) error {
		if path == "" {
			return nil
		}
		var text bytes.Buffer
		return errors.Join(write(&text), os.WriteFile(path, text.Bytes(), 0o666))
	}
	return errors.Join(save(c.junit, report.WriteJUnit), save(c.markdown, report.WriteMarkdown), show(stdout))
}

func conformProgress(stderr io.Writer, plainLines bool) func(done, total int) {
	if plainLines {
		var last time.Time
		return func(done, total int) {
			if done == total || time.Since(last) >= time.Second {
				fmt.Fprintf(stderr, "onesort: %d of %d cases\n", done, total)
				last = time.Now()
			}
		}
	}
	if file, ok := stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	var bar *progressbar.ProgressBar
	return func(done, total int) {
		if bar == nil {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(stderr), progressbar.OptionShowCount(),
				progressbar.OptionSetPredictTime(false), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set(done)
	}
}
