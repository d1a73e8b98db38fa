package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/onesort/onesort/bench/pick"
	"github.com/onesort/onesort/cli/internal/report"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/internal/table"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

func init() { commands = append(commands, pickCommand) }

type pickFlags struct {
	jobFlags
	options     pick.Options
	names       []string
	outside     outsideFlags
	peers, json bool
}

func pickCommand() *cobra.Command {
	f := pickFlags{options: pick.Options{Goal: pick.Time}}
	cmd := &cobra.Command{
		Use:   "pick INPUT...",
		Short: "Recommend an engine for this data and these limits",
		Long: `Pick runs short trials of your job on this machine, predicts each engine's time,
CPU time, peak memory and temp space, and prints the command to run. It takes
the flags of sort, and writes no output file.

The exit status is 1 if no engine fits, or meets the deadline.`,
		Example: `  onesort pick --memory 256M visits.tsv
  onesort pick --optimize cpu --peers visits.tsv
  onesort pick --rows 2G --deadline 5m --json sample.tsv`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.Var(decimal.Flag(&f.options.Rows, 0), "rows", "predict for `N` rows like the input's (default the input itself)")
	addChoice(cmd, &f.options.Goal, "optimize", "time|cpu|memory", "the cost to keep lowest", pick.Time, pick.CPU, pick.Memory)
	flags.DurationVar(&f.options.Deadline, "deadline", 0, "find the least memory and workers with which the job takes this long")
	flags.DurationVar(&f.options.Budget, "budget", 0, "time for the trials (default about a second for each engine)")
	flags.StringSliceVar(&f.names, "engine", nil, "weigh only these `NAMES` of engines or shipped peers")
	flags.BoolVar(&f.peers, "peers", false, "also weigh every shipped peer that is installed or on the PATH")
	f.outside.add(cmd)
	flags.BoolVar(&f.json, "json", false, "print JSON")
	f.add(cmd, job.Destination, job.Result, job.Resource)
	cmd.MarkFlagsMutuallyExclusive("optimize", "deadline")
	return cmd
}

func (f *pickFlags) run(cmd *cobra.Command, inputs []string) error {
	j, err := f.job(cmd, inputs, false)
	switch given := cmd.Flags().Changed; {
	case err != nil:
		return err
	case given("rows") && (f.options.Rows < 1 || f.options.Rows > pick.MaxRows):
		return errors.New("--rows must be from 1 to 10^15")
	case given("deadline") && f.options.Deadline <= 0, given("budget") && f.options.Budget <= 0:
		return errors.New("--deadline and --budget must be above zero")
	}
	if f.options.Binary, err = os.Executable(); err != nil {
		return err
	}
	if err := f.chooseCandidates(cmd.Context()); err != nil {
		return err
	}
	limitGarbage(j.Memory)
	advice, err := pick.Advise(cmd.Context(), j, f.options)
	if err != nil {
		return err
	}
	if f.json {
		enc := json.NewEncoder(cmd.OutOrStdout())
		enc.SetIndent("", " ")
		enc.SetEscapeHTML(false)
		err = enc.Encode(advice)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), adviceText(advice))
	}
	if err == nil && advice.Engine == "" {
		return exitNo
	}
	return err
}

func (f *pickFlags) chooseCandidates(ctx context.Context) error {
	programs, err := f.outside.programs()
	if err != nil {
		return err
	}
	f.options.Engines = slices.DeleteFunc(slices.Clone(allEngines), func(e engines.Engine) bool {
		return len(f.names) > 0 && !slices.Contains(f.names, e.Name())
	})
	for _, name := range f.names {
		if _, shipped := peers.Named(name); !shipped && engineNamed(name) == nil {
			return fmt.Errorf("unknown engine %q: choose from %v, or a shipped peer", name, engineNames())
		}
	}
	for _, p := range peers.Shipped() {
		// A peer that may reorder equal keys is no stand-in for sort, unless the user says so.
		named := slices.Contains(f.names, p.Name)
		if !named && (!f.peers || p.Ties == peers.AnyTies && !f.outside.anyTies) {
			continue
		}
		if _, err := p.Version(ctx); err != nil && (named || !errors.Is(err, peers.ErrMissing)) {
			return err
		} else if err == nil {
			programs = append(programs, p)
		}
	}
	taken := engineNames()
	for _, p := range programs {
		if f.outside.anyTies {
			p = p.Fastest()
		}
		for stem, n := p.Name, 2; slices.Contains(taken, p.Name); n++ {
			p.Name = fmt.Sprint(stem, "_", n)
		}
		f.options.Programs, taken = append(f.options.Programs, p), append(taken, p.Name)
	}
	return nil
}

// adviceText returns a table of the candidates, the reason and the command.
func adviceText(a *pick.Advice) string {
	size := func(n int64) string { return humanize.IBytes(uint64(n)) }
	t := table.New("engine").Right("time", "CPU time", "peak memory", "temp space").Left("fits")
	for _, c := range a.Candidates {
		switch {
		case c.Fits:
			t.Add(c.Engine, report.Seconds(c.Seconds), report.Seconds(c.CPUSeconds), size(c.PeakBytes), size(c.TempBytes), "yes")
		case c.PeakBytes > 0:
			t.Add(c.Engine, "-", "-", size(c.PeakBytes), size(c.TempBytes), "no: "+c.Obstacle)
		default:
			t.Add(c.Engine, "-", "-", "-", "-", "no: "+c.Obstacle)
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "About %s rows, within %s of memory, with %s\n\n%s\n%s\n",
		humanize.Comma(a.Rows), size(a.MemoryCap), english.Plural(a.Workers, "worker", ""), t.Text(), a.Reason)
	for _, note := range a.Notes {
		fmt.Fprintf(&out, "Note: %s.\n", note)
	}
	if strings.Contains(a.Command, "\n") {
		out.WriteString("Its command is a script, which --json prints.\n")
	} else if a.Command != "" {
		fmt.Fprintf(&out, "\n    %s\n", a.Command)
	}
	return out.String()
}
