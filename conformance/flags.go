package conformance

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/onesort/onesort/job"
)

// parseFlags reads a case's flags and inputs, which are those of "onesort sort".
func parseFlags(line string) (job.Job, error) {
	j, err := job.ParseArgs(strings.Fields(line))
	for _, path := range append([]string{j.Output, j.OutputDir, j.BadRows, j.Spill.Dir}, j.Inputs...) {
		if path != "" && !filepath.IsLocal(path) {
			return j, fmt.Errorf("%s is outside the case's folder", path)
		}
	}
	return j, err
}
