package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/cli/internal/hadoop"
	"github.com/onesort/onesort/job"
)

func init() { commands = append(commands, hadoopTaskCommand) }

// runOnCluster runs j on Hadoop, which is given the -D settings as they were typed.
func runOnCluster(cmd *cobra.Command, j job.Job, settings []string) (job.Counters, error) {
	say := func(message string) { fmt.Fprintln(cmd.ErrOrStderr(), "onesort:", message) }
	cluster := hadoop.Cluster{Settings: settings, Notice: say}
	if j.Progress != nil {
		cluster.Progress = func(mapped, reduced int) { say(fmt.Sprintf("map %d%% reduce %d%%", mapped, reduced)) }
	}
	return cluster.Run(cmd.Context(), j)
}

func hadoopTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    hadoop.TaskCommand + " map|reduce",
		Short:  "Be a task of sort --cluster hadoop",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			task := hadoop.Task{Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(), Storage: mounts(), Tune: tuneRuntime}
			return task.Run(cmd.Context(), args[0])
		},
	}
}
