package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/tasks"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

// TaskCommand is the first argument of the program when Hadoop runs it.
const TaskCommand = "hadoop-task"

const (
	mapPhase    = "map"
	reducePhase = "reduce"

	// statusInterval is far below the ten minutes after which Hadoop kills a silent task.
	statusInterval = 5 * time.Second
)

// A Task is one attempt at a map or a reduce. Hadoop gives it the plan in its
// working directory, and the job's settings in its environment.
type Task struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Storage        storage.Mounts // must know hdfs://

	// Tune, if not nil, is shown the task's memory and workers before it starts.
	Tune func(*job.Job)
}

func setting(name string) string { return os.Getenv(strings.ReplaceAll(name, ".", "_")) }

// Run does the task, whose phase is "map" or "reduce".
func (t Task) Run(ctx context.Context, phase string) error {
	data, err := os.ReadFile(planFile)
	if err != nil {
		return fmt.Errorf("%s is for Hadoop to run: %w", TaskCommand, err)
	}
	megabytes, _ := strconv.ParseInt(setting("onesort."+phase+".memory.mb"), 10, 64)
	cores, _ := strconv.Atoi(setting("mapreduce." + phase + ".cpu.vcores"))
	resources := job.Job{Storage: t.Storage, Memory: megabytes << 20, Workers: max(cores, 1), Spill: engines.SpillOptions{Dir: "."}}
	if t.Tune != nil {
		t.Tune(&resources)
	}
	runner, err := tasks.Load(data, resources)
	if err = errors.Join(err, useJobSettings()); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go t.reportStatus(ctx, phase)
	number, err := t.run(ctx, runner, phase)
	if err != nil && ctx.Err() == nil {
		err = errors.Join(err, t.leaveFailure(ctx, number, err))
	}
	return err
}

func (t Task) run(ctx context.Context, runner tasks.Runner, phase string) (number int, err error) {
	// Hadoop keeps what one successful attempt leaves in this folder, but does not make it.
	dir := setting("mapreduce.task.output.dir")
	fsys, name, err := locate(ctx, t.Storage, dir)
	if err == nil {
		err = makeAll(fsys, name)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", dir, err)
	}

	if phase == mapPhase {
		if _, err := fmt.Fscanln(t.Stdin, &number); err != nil {
			return 0, fmt.Errorf("the mapper was not given its number: %w", err)
		}
		records := &recordWriter{out: t.Stdout, task: number, reducers: runner.Reduces()}
		return number, runner.Map(ctx, number, dir, records.write)
	}
	if number, err = strconv.Atoi(setting("mapreduce.task.partition")); err != nil {
		return 0, err
	}
	return number, runner.Reduce(ctx, number, dir, func(buffer []byte) ([]byte, error) { return readRecord(t.Stdin, buffer) })
}

// useJobSettings makes the task reach HDFS as the launcher did. The node may
// have other settings, and its containers may run as YARN's own user.
func useJobSettings() error {
	const dir = "conf"
	return errors.Join(
		os.Mkdir(dir, 0o700),
		os.Symlink("../"+confFile, dir+"/core-site.xml"),
		os.Setenv("HADOOP_CONF_DIR", dir),
		os.Setenv("HADOOP_USER_NAME", setting("mapreduce.job.user.name")),
	)
}

// reportStatus shows Hadoop that the task is alive while it sorts.
func (t Task) reportStatus(ctx context.Context, phase string) {
	for ticks, start := time.Tick(statusInterval), time.Now(); ; {
		select {
		case <-ticks:
			fmt.Fprintf(t.Stderr, "reporter:status:%s, %v\n", phase, time.Since(start).Round(time.Second))
		case <-ctx.Done():
			return
		}
	}
}

// The names of failure files start with one of these, and sort as the kinds should be reported.
const (
	badRowFailure = "bad-row" // another attempt would fail alike
	otherFailure  = "error"
)

// leaveFailure writes an error's message to a file, because Hadoop tells the
// launcher only that a process failed.
func (t Task) leaveFailure(ctx context.Context, number int, failure error) error {
	kind := otherFailure
	if _, ok := errors.AsType[*job.BadRowError](failure); ok {
		kind = badRowFailure
	}
	url := fmt.Sprintf("%s/%s-%09d-%s", setting("onesort.failures"), kind, number, setting("mapreduce.task.attempt.id"))
	out, err := t.Storage.Create(ctx, url, storage.WriteOptions{})
	if err != nil {
		return err
	}
	defer out.Abort()
	if _, err := io.WriteString(out, failure.Error()); err != nil {
		return err
	}
	return out.Commit()
}
