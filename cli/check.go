package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/conformance/check"
	"github.com/onesort/onesort/job"
)

func init() { commands = append(commands, checkCommand) }

type checkFlags struct {
	jobFlags
	options check.Options
	asJSON  bool
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check INPUT... OUTPUT",
		Short: "Say whether an output is the job's result",
		Long: `Check says whether OUTPUT, a file or a folder of parts, is what sort would make
of the INPUTs with the same flags. It uses no engine, and takes files of any size.

It exits with 0 if so. If not, it names the property that is broken and the
place, and exits with 1. If it cannot tell, it exits with 2.`,
		Example: `  onesort check visits.tsv sorted.tsv
  onesort check -r --limit 10 logs/ top.tsv
  onesort check --ties any --partitioner hash visits.tsv hadoop-output/
  my-sorter visits.tsv | onesort check visits.tsv -`,
		Args: cobra.MinimumNArgs(2),
		RunE: f.run,
	}
	f.add(cmd, job.Result, job.Resource)
	addChoice(cmd, &f.options.AnyTies, "ties", "input|any", "the order demanded of rows with equal keys", false, true)
	flags := cmd.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "print the verdict as JSON")
	flags.Lookup("partitions").Usage = "demand `R` part files (default any number)"
	flags.Lookup("bad-rows").Usage = "pass over bad rows, as sort did; `FILE` is not touched"
	flags.Lookup("compress-spills").Hidden = true
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	inputs, output := args[:len(args)-1], args[len(args)-1]
	j, err := f.job(cmd, inputs, false)
	if err != nil {
		return err
	}
	limitGarbage(j.Memory)
	verdict, err := check.Output(cmd.Context(), j, output, f.options)
	if err != nil {
		return err
	}
	if f.asJSON {
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(verdict)
	} else {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), verdict)
	}
	if err == nil && !verdict.OK {
		return exitNo
	}
	return err
}
