//go:build ignore

// Package hadoop runs a job on the user's own YARN cluster, as one Hadoop
// Streaming job whose mapper and reducer are this program.
//
// The launcher settles each file's form and samples its keys. Mappers parse
// their splits by those forms, and give every record a unique shuffle key whose
// byte order is the output's order. Hadoop sorts by it, and its own
// TotalOrderPartitioner deals the keys out at the sampled cuts. Reducers reduce
// and format. The launcher then checks that no record was lost, and commits the
// folder. Scheduling, retries and the shuffle are all Hadoop's.
package hadoop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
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

// Run does j on the cluster. Its inputs and its OutputDir must be on HDFS. The
// parts hold what those of [job.Job.Run] do, except that range parts are cut at
// other rows. If it fails or ctx ends, the output folder is as it was.
func (c Cluster) Run(ctx context.Context, j job.Job) (job.Counters, error) {
	if err := c.check(j); err != nil {
		return job.Counters{}, err
	}
	inputs, err := j.Storage.List(ctx, j.Inputs, nil, j.OutputDir+"/")
	if err != nil {
		return job.Counters{}, err
	}
	p, err := newPlan(ctx, j, inputs)
	if err != nil {
		return job.Counters{}, err
	}
	if len(p.Files) == 0 { // Hadoop refuses a job with no input
		return j.Run(ctx)
	}

	out, err := j.Storage.CreateDir(ctx, j.OutputDir, j.Overwrite, storage.WriteOptions{})
	if err != nil {
		return job.Counters{}, err
	}
	defer out.Abort()
	work, err := newWorkDir(ctx, j)
	if err != nil {
		return job.Counters{}, fmt.Errorf("%s: %w", j.OutputDir, err)
	}
	defer work.remove()

	counters, err := c.submit(ctx, j, p, work)
	if err != nil {
		return job.Counters{}, err
	}
	if err := counters.check(p); err != nil {
		return job.Counters{}, err
	}
	if err := p.checkSizes(ctx); err != nil {
		return job.Counters{}, err
	}
	if _, err := work.fsys.Stat(path.Join(work.path, resultDir, "_SUCCESS")); err != nil {
		return job.Counters{}, fmt.Errorf("the job did not commit its output: %w", err)
	}
	for i := range p.Parts {
		if err := out.Adopt(i, path.Join(work.path, resultDir, fmt.Sprintf("part-%05d", i))); err != nil {
			return job.Counters{}, err
		}
	}
	return counters.ofJob(j, p), out.Commit()
}

// check refuses what a cluster cannot do.
func (c Cluster) check(j job.Job) error {
	if err := j.Validate(); err != nil {
		return err
	}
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
	_, builtIn := reducerName(j.Reduce)
	for _, option := range []struct {
		given bool
		name  string
	}{
		{j.Limit != nil, "--limit"},
		{j.BadRows != "", "--bad-rows"},
		{j.Engine != nil, "--engine"},
		{j.Memory != 0, "--memory (see -D mapreduce.map.memory.mb)"},
		{j.Workers != 0, "--workers"},
		{j.Spill.Dir != "", "--temp-dir"},
		{j.Map != nil || !builtIn, "a map or reduce function of your own"},
	} {
		if option.given {
			return fmt.Errorf("--cluster cannot go with %s", option.name)
		}
	}
	return checkSettings(c.Settings)
}

// submit runs the streaming job to its end.
func (c Cluster) submit(ctx context.Context, j job.Job, p *plan, work *workDir) (counters, error) {
	cuts, err := p.chooseCuts(ctx)
	if err != nil {
		return nil, err
	}
	if err := writeFile(ctx, j.Storage, work.url(cutsFile), partitionFile(cuts)); err != nil {
		return nil, err
	}
	p.Faults = work.url(faultsDir)
	local, err := os.MkdirTemp("", "onesort-cluster-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(local)
	args, err := c.prepare(local, j, p, work)
	if err != nil {
		return nil, err
	}
	client := client{Cluster: c, fault: func(phase string) error { return firstFault(ctx, j.Storage, p.Faults, phase) }}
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
