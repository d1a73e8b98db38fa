package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/job"
)

func runOnCluster(*cobra.Command, job.Job, []string) (job.Counters, error) {
	return job.Counters{}, errors.New("--cluster hadoop does not run on the new reader yet")
}
