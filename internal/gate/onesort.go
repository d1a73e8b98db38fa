package gate

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/onesort/onesort/bench/results"
)

// parseRunNotes takes in what "onesort bench" writes on comment lines: whether
// the run was whole, which programs failed, and the data behind each workload.
func (r *Results) parseRunNotes(name string, text []byte) {
	if !bytes.Contains(text, []byte("# onesort-results ")) {
		return
	}
	run, err := results.Read(bytes.NewReader(text), name)
	if err != nil {
		r.problemf("damaged file: %v", err)
		return
	}
	if run.Interrupted {
		r.problemf("%s is from an interrupted run, or is cut short", name)
	}
	for _, c := range run.Cases {
		// A peer that never ran matters only if the other side has it, and is then gone.
		if !slices.Contains([]results.Failure{"", results.Missing, results.Unsupported}, c.Failure) {
			r.problemf("%s: %v: %s (%s)", name, c.ID, c.Failure, c.Detail)
		}
		if s := r.series[Benchmark{Name: c.String()}]; s != nil {
			s.conditions["dataset"] = []string{run.Workload(c.Workload).Fingerprint}
			s.conditions["cpus"] = []string{strconv.Itoa(run.Machine.CPUs)}
		}
	}
}
