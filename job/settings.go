package job

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ErrUnknownSetting is wrapped by the error of [Job.Set] for a name that means
// nothing to onesort. A cluster may still know it.
var ErrUnknownSetting = errors.New("unknown setting")

// Set applies one of Hadoop's settings, as given to -D, under its present name
// or an old one. It accepts and ignores those for which [IsScheduling] holds.
func (j *Job) Set(name, value string) error {
	if IsScheduling(name) {
		return nil
	}
	var err error
	trimmed := strings.TrimSpace(value)
	switch name {
	case "mapreduce.input.fileinputformat.split.maxsize", "mapred.max.split.size",
		"dfs.blocksize", "dfs.block.size":
		err = setBytes(&j.SplitSize, trimmed)
	case "mapreduce.task.io.sort.mb", "io.sort.mb":
		err = j.setSortBuffer(trimmed)
	case "mapreduce.map.sort.spill.percent", "io.sort.spill.percent":
		err = setShare(&j.Spill.SpillAt, trimmed, false)
	case "mapreduce.task.io.sort.factor", "io.sort.factor":
		err = setCount(&j.Spill.Factor, trimmed, 2, math.MaxInt32)
	case "mapreduce.map.output.compress", "mapred.compress.map.output", "mapred.compress.map.out":
		err = setBool(&j.Spill.Compress, trimmed)
	case "mapreduce.reduce.shuffle.input.buffer.percent", "mapred.job.shuffle.input.buffer.percent":
		err = setShare(&j.Spill.Hold, trimmed, true)
	case "mapreduce.reduce.shuffle.merge.percent", "mapred.job.shuffle.merge.percent":
		err = setShare(&j.Spill.MergeAt, trimmed, false)
	case "mapreduce.job.reduces", "mapred.reduce.tasks":
		err = j.setReduces(trimmed)
	case "mapreduce.output.textoutputformat.separator", "mapred.textoutputformat.separator":
		err = j.setOutputSeparator(value)
	case "mapreduce.input.fileinputformat.input.dir.recursive", "mapred.input.dir.recursive":
		if !strings.EqualFold(trimmed, "true") {
			err = errors.New("want true: folders are always read recursively")
		}
	default:
		return fmt.Errorf("%w %q", ErrUnknownSetting, name)
	}
	if err != nil {
		return fmt.Errorf("%s=%s: %w", name, value, err)
	}
	return nil
}

// IsScheduling reports whether a setting only says where, when and in what
// containers a cluster runs a job, so that it cannot change the result.
func IsScheduling(name string) bool {
	return slices.Contains(schedulingSettings, name)
}

var schedulingSettings = []string{
	"mapreduce.job.name", "mapred.job.name",
	"mapreduce.job.queuename", "mapred.job.queue.name",
	"mapreduce.job.priority", "mapred.job.priority",
	"mapreduce.job.tags",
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

func (j *Job) setSortBuffer(value string) error {
	const hadoopsMost = 2047
	var mib int
	if err := setCount(&mib, value, 1, hadoopsMost); err != nil {
		return err
	}
	j.Spill.Buffer = int64(mib) << 20
	return nil
}

func (j *Job) setReduces(value string) error {
	if err := setCount(&j.Partitions, value, 1, math.MaxInt32); err != nil {
		return err
	}
	j.Partitioner = Hash
	return nil
}

func (j *Job) setOutputSeparator(value string) error {
	if value == "" || strings.ContainsAny(value, "\r\n") {
		return errors.New("want one or more characters, with no line end")
	}
	j.OutputSeparator = value
	return nil
}

func setCount(dst *int, value string, least, most int) error {
	n, err := strconv.Atoi(value)
	if err != nil || n < least || n > most {
		return fmt.Errorf("want a whole number from %d to %d", least, most)
	}
	*dst = n
	return nil
}

// setBytes reads a size as Hadoop does: digits, then perhaps k, m, g or t.
func setBytes(dst *int64, value string) error {
	digits, shift := strings.ToLower(value), 0
	for i, suffix := range []string{"k", "m", "g", "t"} {
		if rest, ok := strings.CutSuffix(digits, suffix); ok {
			digits, shift = rest, 10*(i+1)
			break
		}
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 1 || n > math.MaxInt64>>shift {
		return errors.New("want a size above zero, such as 134217728 or 128m")
	}
	*dst = n << shift
	return nil
}

// setShare reads one of Hadoop's "percent" settings, which are fractions.
func setShare(dst *float64, value string, zeroAllowed bool) error {
	share, err := strconv.ParseFloat(value, 64)
	switch {
	case err == nil && share > 0 && share <= 1:
		*dst = share
	case err == nil && share == 0 && zeroAllowed:
		*dst = math.SmallestNonzeroFloat64 // zero itself leaves the choice to the engine
	case zeroAllowed:
		return errors.New("want a fraction from 0 to 1, such as 0.70")
	default:
		return errors.New("want a fraction above 0 and up to 1, such as 0.80")
	}
	return nil
}

func setBool(dst *bool, value string) error {
	switch strings.ToLower(value) {
	case "true":
		*dst = true
	case "false":
		*dst = false
	default:
		return errors.New("want true or false")
	}
	return nil
}
