package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUnknownSetting is wrapped by the error of [Job.Set] for a name that means
// nothing to onesort. A cluster may still know it.
var ErrUnknownSetting = errors.New("unknown setting")

// Two settings mean more than the flag of their option.
const (
	reducesSetting    = "mapreduce.job.reduces"     // also partitions by hash
	sortBufferSetting = "mapreduce.task.io.sort.mb" // is in MiB
)

// Set applies one of Hadoop's settings, as given to -D, under its present name
// or an old one. It accepts and ignores those for which [IsScheduling] holds.
func (j *Job) Set(name, value string) (err error) {
	options := j.Options()
	at := slices.IndexFunc(options, func(o Option) bool { return slices.Contains(o.Settings, name) })
	switch {
	case at >= 0:
		err = j.apply(options[at], value)
	case name == "mapreduce.input.fileinputformat.input.dir.recursive" || name == "mapred.input.dir.recursive":
		if !strings.EqualFold(strings.TrimSpace(value), "true") {
			err = errors.New("want true: folders are always read recursively")
		}
	case !IsScheduling(name):
		return fmt.Errorf("%w %q", ErrUnknownSetting, name)
	}
	if err != nil {
		return fmt.Errorf("%s=%s: %w", name, value, err)
	}
	return nil
}

func (j *Job) apply(o Option, value string) error {
	if o.Field != "OutputSeparator" {
		value = strings.TrimSpace(value)
	}
	if o.Settings[0] == sortBufferSetting {
		const hadoopsMost = 2047
		if _, err := count(1, hadoopsMost).parse(value); err != nil {
			return err
		}
		value += "M"
	}
	err := o.set(value)
	if err == nil && o.Settings[0] == reducesSetting {
		j.Partitioner = Hash
	}
	return err
}

// IsScheduling reports whether a setting only says where, when and in what
// containers a cluster runs a job or keeps its files, so that it cannot change the result.
func IsScheduling(name string) bool {
	return slices.Contains(schedulingSettings, name)
}

var schedulingSettings = []string{
	"mapreduce.job.name", "mapred.job.name",
	"mapreduce.job.queuename", "mapred.job.queue.name",
	"mapreduce.job.priority", "mapred.job.priority",
	"mapreduce.job.tags",
	"dfs.replication",
	"mapreduce.job.node-label-expression",
	"mapreduce.job.ubertask.enable",
	"mapreduce.job.running.map.limit", "mapreduce.job.running.reduce.limit",
	"mapreduce.job.reduce.slowstart.completedmaps", "mapred.reduce.slowstart.completed.maps",
	"mapreduce.task.timeout", "mapred.task.timeout",
	"mapreduce.map.maxattempts", "mapred.map.max.attempts",
	"mapreduce.reduce.maxattempts", "mapred.reduce.max.attempts",
	"mapreduce.map.speculative", "mapred.map.tasks.speculative.execution",
	"mapreduce.reduce.speculative", "mapred.reduce.tasks.speculative.execution",
	"mapreduce.map.memory.mb", "mapred.job.map.memory.mb",
	"mapreduce.reduce.memory.mb", "mapred.job.reduce.memory.mb",
	"mapreduce.map.cpu.vcores", "mapreduce.reduce.cpu.vcores",
	"mapreduce.map.java.opts", "mapred.map.child.java.opts",
	"mapreduce.reduce.java.opts", "mapred.reduce.child.java.opts",
	"mapred.child.java.opts",
	"yarn.app.mapreduce.am.resource.mb", "yarn.app.mapreduce.am.resource.cpu-vcores",
	"yarn.app.mapreduce.am.command-opts",
}
