package cli

import (
	"errors"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/bench/pick"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/job"
)

func init() { commands = append(commands, pickCommand) }

type pickFlags struct {
	jobFlags
	rows int64
	json bool
}

func pickCommand() *cobra.Command {
	var f pickFlags
	cmd := &cobra.Command{
		Use:   "pick INPUT...",
		Short: "Recommend an engine for this data and these limits",
		Long: `Pick runs short trials of your job on this machine, predicts each engine's time,
peak memory and temp space, and prints the command to run. It takes the flags
of sort, and writes no output file. The exit status is 1 if no engine fits.`,
		Example: `  onesort pick --memory 256M visits.tsv
  onesort pick --rows 2G --memory 4G --json sample.tsv`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.Var(decimal.Flag(&f.rows, 0), "rows", "predict for `N` rows like the input's (default the input itself)")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	f.add(cmd, job.Destination, job.Result, job.Resource)
	return cmd
}

func (f *pickFlags) run(cmd *cobra.Command, inputs []string) error {
	j, err := f.job(cmd, inputs, false)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("rows") && (f.rows < 1 || f.rows > pick.MaxRows) {
		return errors.New("--rows must be from 1 to 10^15")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	limitGarbage(j.Memory)
	advice, err := pick.Advise(cmd.Context(), j, pick.Options{
		Rows: f.rows, Flags: j.Args(), Idle: exec.Command(self, "--version"),
	})
	if err != nil {
		return err
	}
	write := advice.WriteText
	if f.json {
		write = advice.WriteJSON
	}
	if err := write(cmd.OutOrStdout()); err != nil || advice.Engine != "" {
		return err
	}
	return exitNo
}
