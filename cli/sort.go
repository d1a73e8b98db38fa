package cli

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/internal/machine"
	"github.com/onesort/onesort/job"
)

func init() { commands = append(commands, sortCommand) }

type sortFlags struct {
	jobFlags
	engine             string
	onCluster          bool
	counters, progress bool
	quiet              bool
}

func sortCommand() *cobra.Command {
	var f sortFlags
	cmd := &cobra.Command{
		Use:   "sort [INPUT...]",
		Short: "Order goods-visit rows by clicks",
		Long: `Sort reads rows of goods_id<TAB>clicks and writes clicks<TAB>goods_id, fewest
clicks first. Rows with equal keys keep input order.

An INPUT is a file, folder, glob or hdfs:// URL; with none, or "-", stdin is
read. CSV, headers, CRLF and compressed files are recognised. An output file
appears whole or not at all, and may be one of the inputs.`,
		Example: `  onesort sort visits.tsv -o sorted.tsv
  onesort sort -r --limit 10 visits.csv.gz
  onesort sort --memory 64M logs/ --output-dir out --partitions 8
  onesort sort catalog.csv -k brand -k price:desc --keep-line -o sorted.csv
  onesort sort logs/ -k goods_id --reduce count --rank -r --limit 100 -o top.tsv
  onesort sort --merge -k 1 monday.tsv tuesday.tsv -o week.tsv`,
		RunE: f.run,
	}
	f.add(cmd, job.Destination, job.Result, job.Resource)
	f.engine = "auto"
	names := append([]string{f.engine}, engineNames()...)
	addChoice(cmd, &f.engine, "engine", strings.Join(names, "|"), "the algorithm; the output is the same", names...)
	flags := cmd.Flags()
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no notices")
	cmd.SetFlagErrorFunc(hintAtGNUFlag)
	addChoice(cmd, &f.onCluster, "cluster", "none|hadoop", "run on your Hadoop cluster", false, true)
	flags.BoolVar(&f.counters, "counters", false, "print Hadoop's counters on stderr")
	flags.BoolVar(&f.progress, "progress", false, "print progress as plain lines, for a log")
	return cmd
}

func (f *sortFlags) run(cmd *cobra.Command, inputs []string) error {
	j, err := f.job(cmd, inputs, f.onCluster)
	if err != nil {
		return err
	}
	j.Engine = engineNamed(f.engine)
	status := newSortStatus(cmd, j, f.progress)
	if j.Progress = status.progress; !f.quiet {
		j.Notice = status.notice
	}

	var counters job.Counters
	if f.onCluster {
		counters, err = runOnCluster(cmd, j, f.settings)
	} else {
		tuneRuntime(&j)
		counters, err = j.Run(cmd.Context())
	}
	status.finish()
	if err == nil {
		f.summarize(cmd.ErrOrStderr(), j, counters)
	}
	return hintAtGNUKey(j, err)
}

// tuneRuntime fits the Go runtime to a process that does nothing but this job.
func tuneRuntime(j *job.Job) {
	cpus := runtime.GOMAXPROCS(0)
	remote := slices.ContainsFunc(j.Inputs, func(input string) bool { return strings.HasPrefix(input, "hdfs:") })
	if j.Workers == 0 || j.Workers > cpus && !remote {
		j.Workers = cpus // more would only help to wait on a network
	}
	j.Memory = cmp.Or(j.Memory, machine.DefaultMemory())
	limitGarbage(j.Memory)
	// Workers never yield, and the output's writer must not wait for one to.
	runtime.GOMAXPROCS(min(cpus, j.UsableWorkers()) + 1)
}

// limitGarbage makes the collector keep to the cap that the job's own buffers
// are planned within.
func limitGarbage(memory int64) {
	const code = 14 << 20 // resident but not counted by the runtime, and a margin, as its limit is soft
	if memory > 0 {
		debug.SetMemoryLimit(max(memory, minMemory) - code)
	}
	if memory > 0 && memory < 2*minMemory {
		machine.ShedCode()
	}
}

// summarize tells of rows that were dropped or changed.
func (f *sortFlags) summarize(stderr io.Writer, j job.Job, c job.Counters) {
	if c.BadRows > 0 && !f.quiet {
		fmt.Fprintf(stderr, "onesort: bad rows set aside in %s: %d\n", j.BadRows, c.BadRows)
	}
	if c.MissingKeys > 0 && !f.quiet {
		fate := map[job.Missing]string{job.MissingSkip: "skipped", job.MissingZero: "read as 0", job.MissingFirst: "put first", job.MissingLast: "put last"}[j.Missing]
		fmt.Fprintf(stderr, "onesort: rows with a missing number %s: %d\n", fate, c.MissingKeys)
	}
	if f.counters {
		for name, value := range c.All() {
			fmt.Fprintf(stderr, "%s=%d\n", name, value)
		}
	}
}
