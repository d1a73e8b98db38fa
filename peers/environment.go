package peers

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strconv"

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
	reduce, ok := map[*job.Reducer]string{nil: "", job.Count: "count", job.Sum: "sum", job.Unique: "unique"}[j.Reduce]
	if !ok || j.Map != nil {
		return nil, errors.New("an outside program cannot run a Go map or reduce function")
	}
	var limit, header, partitions, partitioner string
	if j.Limit != nil {
		limit = strconv.FormatInt(*j.Limit, 10)
	}
	if j.Header != nil {
		header = strconv.FormatBool(*j.Header)
	}
	if j.OutputDir != "" {
		partitions = strconv.Itoa(max(j.Partitions, 1))
		partitioner = map[job.Partitioner]string{job.Range: "range", job.Hash: "hash"}[j.Partitioner]
	}
	return []string{
		"IN=" + inputs(j)[0],
		"OUT=" + output(j),
		"KEY_TYPE=" + j.KeyType.String(),
		"MEMORY=" + strconv.FormatInt(cmp.Or(j.Memory, machine.DefaultMemory()), 10),
		"WORKERS=" + strconv.Itoa(cmp.Or(j.Workers, runtime.GOMAXPROCS(0))),
		"TMPDIR=" + cmp.Or(j.Spill.Dir, tempfile.DefaultDir()),
		"TIES=" + when(ties == AnyTies, "any"),
		"KEY=" + j.Key,
		"VALUE=" + j.Value,
		"REVERSE=" + when(j.Reverse, "1"),
		"LIMIT=" + limit,
		"KEEP_LINE=" + when(j.KeepLine, "1"),
		"REDUCE=" + reduce,
		"PARTITIONS=" + partitions,
		"PARTITIONER=" + partitioner,
		"OUTPUT_SEPARATOR=" + j.OutputSeparator,
		"MISSING=" + map[job.Missing]string{job.MissingSkip: "skip", job.MissingZero: "zero"}[j.Missing],
		"BAD_ROWS=" + j.BadRows,
		"MAX_BAD_ROWS=" + j.MaxBadRows,
		"THOUSANDS=" + j.Thousands,
		"SEPARATOR=" + j.Separator,
		"HEADER=" + header,
		"SKIP=" + when(j.Skip > 0, strconv.Itoa(j.Skip)),
	}, nil
}

func when(condition bool, value string) string {
	if condition {
		return value
	}
	return ""
}
