// Package hadoop runs the tasks of a [tasks.Plan] on the user's own YARN cluster,
// as one Hadoop Streaming job whose mapper and reducer are this program.
//
// No row passes through a JVM as a row. A mapper is given only its number. It
// reads its share of the input from HDFS itself, and emits a few thousand large
// blocks, which Hadoop shuffles as opaque bytes. A reducer sorts its blocks with
// an engine, and writes its part into the attempt's folder on HDFS.
//
// Scheduling, retries, the shuffle and the choice of one attempt at each task
// are Hadoop's. The launcher then has the plan account for the rows, and commit.
package hadoop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/tasks"
	"github.com/onesort/onesort/job"
)

// A Cluster is reached through the "mapred" command of Hadoop 3.
type Cluster struct {
	// Mapred is that command. If empty, it is sought on PATH and in HADOOP_HOME.
	Mapred string

	// Program is sent to the nodes. Given the arguments [TaskCommand] and a
	// phase, it must call [Task.Run]. If empty, it is the running program.
	Program string

	// Settings are passed on to Hadoop, each as name=value.
	Settings []string

	// These, if not nil, hear of the job's submission and of failed attempts,
	// and how far it has come, in percent.
	Notice   func(message string)
	Progress func(mapped, reduced int)
}

// Run does j on the cluster. Its inputs and its OutputDir must be on HDFS. If
// it fails or ctx ends, the output folder is as it was.
func (c Cluster) Run(ctx context.Context, j job.Job) (job.Counters, error) {
	if err := c.check(j); err != nil {
		return job.Counters{}, err
	}
	plan, err := tasks.New(ctx, j)
	if err != nil {
		return job.Counters{}, err
	}
	defer plan.Abort()
	work, err := newWorkDir(ctx, j)
	if err != nil {
		return job.Counters{}, fmt.Errorf("%s: %w", j.OutputDir, err)
	}
	defer work.remove()

	if err := c.submit(ctx, j, plan, work); err != nil {
		return job.Counters{}, err
	}
	if _, err := work.fsys.Stat(path.Join(work.path, resultDir, "_SUCCESS")); err != nil {
		return job.Counters{}, fmt.Errorf("the job did not commit its output: %w", err)
	}
	result, err := plan.Commit(ctx, work.origin, path.Join(work.path, resultDir))
	counters, _ := result.(job.Counters)
	counters.Engine = "hadoop"
	return counters, err
}

// check refuses what Hadoop cannot do. The plan refuses what no cluster can.
func (c Cluster) check(j job.Job) error {
	if _, _, ok := splitURL(j.OutputDir); !ok {
		return errors.New("--cluster needs an hdfs:// URL as --output-dir")
	}
	if len(j.Inputs) == 0 {
		return errors.New("--cluster needs hdfs:// URLs as inputs")
	}
	for _, input := range j.Inputs {
		if _, _, ok := splitURL(input); !ok {
			return fmt.Errorf("%s: --cluster needs hdfs:// URLs as inputs", input)
		}
	}
	for _, o := range j.Options() {
		if instead, refused := setByContainer[o.Field]; refused && o.Values() != nil {
			return fmt.Errorf("--cluster cannot go with %s; see %s", o.Name(), instead)
		}
	}
	return checkSettings(c.Settings)
}

// setByContainer has the options that a task takes from its container.
var setByContainer = map[string]string{
	"Memory":    "-D mapreduce.reduce.memory.mb",
	"Workers":   "-D mapreduce.reduce.cpu.vcores",
	"Spill.Dir": "yarn.nodemanager.local-dirs",
}

// submit runs the streaming job to its end.
func (c Cluster) submit(ctx context.Context, j job.Job, plan tasks.Plan, work *workDir) error {
	local, err := os.MkdirTemp("", "onesort-cluster-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(local)
	args, err := c.prepare(local, j, plan, work)
	if err != nil {
		return err
	}
	if err := work.writeMapInputs(plan); err != nil {
		return err
	}
	client := client{Cluster: c, failure: work.firstFailure}
	return client.run(ctx, args)
}

// splitURL cuts an hdfs:// URL into its scheme and host, and its clean path.
func splitURL(url string) (origin, name string, ok bool) {
	scheme, rest, _ := strings.Cut(url, ":")
	if !strings.EqualFold(scheme, "hdfs") || !strings.HasPrefix(rest, "/") {
		return "", "", false
	}
	host := ""
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		host, rest, _ = strings.Cut(after, "/")
	}
	return "hdfs://" + host, path.Clean("/" + rest), true
}

// origins returns the file systems that the job's tasks use.
func origins(j job.Job) (list []string) {
	for _, url := range append([]string{j.OutputDir}, j.Inputs...) {
		origin, _, _ := splitURL(url)
		list = append(list, origin+"/")
	}
	slices.Sort(list)
	return slices.Compact(list)
}
