package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/job"
)

const minMemory = 32 << 20

// jobFlags are the flags of sort, in groups that other commands can take too.
type jobFlags struct {
	fields   job.Job
	limit    int64
	header   bool
	memory   sizeFlag
	settings []string // each -D name=value
}

// addResultFlags defines the flags that decide what the output holds.
func (f *jobFlags) addResultFlags(cmd *cobra.Command) {
	j, flags := &f.fields, cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&j.Key, "key", "k", "", "sort by `COL`: a number from 1, or a header name (default 2)")
	flags.StringVar(&j.Value, "value", "", "write `COL` beside the key (default the first other column)")
	addChoice(cmd, &j.KeyType, "key-type", "int|text", "compare keys as 64-bit integers or as bytes", engines.Int, engines.Text)
	flags.BoolVarP(&j.Reverse, "reverse", "r", false, "largest key first; equal keys still keep input order")
	flags.Var(decimal.Flag(&f.limit, 0), "limit", "write only the first `N` rows")
	flags.BoolVar(&j.KeepLine, "keep-line", false, "write whole input rows, under their header")
	addChoice(cmd, &j.Reduce, "reduce", "all|count|sum|unique", "per key: every value, the row count, the sum or the first value",
		nil, job.Count, job.Sum, job.Unique)
	flags.Var(decimal.Flag(&j.Partitions, 1), "partitions", "`R` part files in the output folder")
	addChoice(cmd, &j.Partitioner, "partitioner", "range|hash", "cut parts by rank, or as Hadoop's hash does", job.Range, job.Hash)

	flags.StringVar(&j.Separator, "separator", "", "the input's column separator `S` (default found)")
	flags.BoolVar(&f.header, "header", false, "whether each file starts with a header (default found)")
	flags.Var(decimal.Flag(&j.Skip, 0), "skip", "pass over `N` lines at the top of each file")
	flags.StringVar(&j.Thousands, "thousands", "", "the digit-group separator `C`, or none")
	addChoice(cmd, &j.Missing, "missing", "error|skip|zero", "what becomes of a row whose int is empty, NULL or the like",
		job.MissingError, job.MissingSkip, job.MissingZero)
	flags.StringVar(&j.BadRows, "bad-rows", "", "set bad rows aside in `FILE`, and go on")
	flags.StringVar(&j.MaxBadRows, "max-bad-rows", "", "fail past `N|P%` bad rows (default 1%)")
	flags.StringArrayVarP(&f.settings, "define", "D", nil, "a Hadoop setting, as `name=value`")
}

// addResourceFlags defines the flags that say what the job may use.
func (f *jobFlags) addResourceFlags(cmd *cobra.Command) {
	j, flags := &f.fields, cmd.Flags()
	flags.Var(&f.memory, "memory", "cap on the whole process, from 32M up (default half of what is available)")
	flags.Var(decimal.Flag(&j.Workers, 0), "workers", "keep up to `N` goroutines busy (default one per CPU)")
	flags.StringVar(&j.Spill.Dir, "temp-dir", "", "spill to `DIR` (default a temp folder on disk)")
	flags.BoolVar(&j.Spill.Compress, "compress-spills", false, "compress spill data")
	_ = cmd.MarkFlagDirname("temp-dir") // the flag exists
}

// job returns the job that the flags describe. With passOn, settings that mean
// nothing here are left for a cluster to judge.
func (f *jobFlags) job(cmd *cobra.Command, inputs []string, passOn bool) (job.Job, error) {
	j, flags := f.fields, cmd.Flags()
	j.Inputs, j.Stdin, j.Stdout = inputs, cmd.InOrStdin(), cmd.OutOrStdout()
	j.Storage, j.Memory = mounts(), int64(f.memory)
	if flags.Changed("limit") {
		j.Limit = &f.limit
	}
	if flags.Changed("header") {
		j.Header = &f.header
	}
	switch {
	case flags.Changed("memory") && j.Memory < minMemory:
		return j, fmt.Errorf("--memory %s is too little: the least is 32M", &f.memory)
	case flags.Changed("workers") && j.Workers < 1:
		return j, errors.New("--workers must be at least 1")
	case flags.Changed("partitions") && j.Partitions < 1:
		return j, errors.New("--partitions must be at least 1")
	}
	for _, setting := range f.settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return j, fmt.Errorf("-D %s: want name=value", setting)
		}
		if err := j.Set(name, value); err != nil && (!passOn || !errors.Is(err, job.ErrUnknownSetting)) {
			return j, fmt.Errorf("-D: %w", err)
		}
	}
	if flags.Changed("partitions") && j.Partitions != f.fields.Partitions {
		return j, errors.New("--partitions and -D mapreduce.job.reduces disagree")
	}
	if flags.Changed("partitioner") {
		j.Partitioner = f.fields.Partitioner
	}
	return j, nil
}
