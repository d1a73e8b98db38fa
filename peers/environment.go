package peers

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/onesort/onesort/internal/machine"
	"github.com/onesort/onesort/internal/tempfile"
	"github.com/onesort/onesort/job"
)

const (
	stdin  = "/dev/stdin"
	stdout = "/dev/stdout"
)

func inputs(j job.Job) []string {
	if len(j.Inputs) == 0 {
		return []string{stdin}
	}
	paths := slices.Clone(j.Inputs)
	for i, path := range paths {
		if path == "-" {
			paths[i] = stdin
		}
	}
	return paths
}

func output(j job.Job) string { return cmp.Or(j.OutputDir, j.Output, stdout) }

// environment describes j in variables. It sets each of them, if only to
// nothing, so that one which the caller happens to export cannot change a job.
func environment(j job.Job, ties Ties) ([]string, error) {
	if j.Map != nil || !slices.Contains([]*job.Reducer{nil, job.Count, job.Sum, job.Unique}, j.Reduce) {
		return nil, errors.New("an outside program cannot run a Go map or reduce function")
	}
	// A program is told the values that onesort would choose for itself.
	defaults := map[string]string{"KEY_TYPE": "int", "WORKERS": strconv.Itoa(runtime.GOMAXPROCS(0)), "TMPDIR": tempfile.DefaultDir()}
	if j.OutputDir != "" {
		defaults["PARTITIONS"], defaults["PARTITIONER"] = "1", "range"
	}
	env := []string{
		"IN=" + inputs(j)[0],
		"OUT=" + output(j),
		"MEMORY=" + strconv.FormatInt(cmp.Or(j.Memory, machine.DefaultMemory()), 10),
		"TIES=" + map[Ties]string{AnyTies: "any"}[ties],
	}
	for _, o := range j.Options() {
		value := strings.Join(o.Values(), "\n")
		if o.IsSwitch() && value != "" && o.Env != "HEADER" { // which can also be false
			value = "1"
		}
		if o.Env != "" {
			env = append(env, o.Env+"="+cmp.Or(value, defaults[o.Env]))
		} else if value != "" && (o.Kind == job.Result || o.Field == "CompressParts") {
			return nil, j.Errorf(o.Name()+" for an outside program: %w", errors.ErrUnsupported)
		}
	}
	return env, nil
}
