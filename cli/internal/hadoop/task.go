//go:build ignore

package hadoop

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/onesort/onesort/job/storage"
)

// TaskCommand is the first argument of the program when Hadoop runs it.
const TaskCommand = "hadoop-task"

const (
	mapPhase    = "map"
	reducePhase = "reduce"

	pipeBuffer = 256 << 10
)

// A Task is one attempt at a map or a reduce. Hadoop gives it the plan in its
// working directory, and its split in its environment.
type Task struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Storage        storage.Mounts // must know hdfs://
}

// Run does the task, whose phase is "map" or "reduce".
func (t Task) Run(ctx context.Context, phase string) error {
	data, err := os.ReadFile(planFile)
	if err != nil {
		return fmt.Errorf("%s is for Hadoop to run: %w", TaskCommand, err)
	}
	p := new(plan)
	if err := json.Unmarshal(data, p); err != nil {
		return err
	}

	out, counted := bufio.NewWriterSize(t.Stdout, pipeBuffer), counters{}
	switch phase {
	case mapPhase:
		err = p.runMapper(t.Stdin, out, counted)
	case reducePhase:
		err = p.runReducer(t.Stdin, out, counted)
	default:
		err = fmt.Errorf("no such phase: %q", phase)
	}
	if f, ok := errors.AsType[fault](err); ok {
		url := fmt.Sprintf("%s/%s-%s", p.Faults, phase, f.at.append(nil))
		return errors.Join(err, writeFile(ctx, t.Storage, url, []byte(f.Error())))
	}
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return counted.report(t.Stderr)
}

// A fault is an error in the data. Hadoop tells the launcher only that a
// process failed, so the task leaves the message in a file.
//
// A mapper's fault ends the job at once. So it must rest on whole lines alone,
// never on where the input ends, which is early if the attempt is killed.
type fault struct {
	error
	at place
}

// firstFault returns the earliest in input order of the faults that a phase's
// tasks have left so far, or nil.
func firstFault(ctx context.Context, mounts storage.Mounts, dir, phase string) error {
	files, _ := mounts.List(ctx, []string{dir}, nil) // failing that, Hadoop's own account will have to do
	first := slices.IndexFunc(files, func(f storage.Input) bool { return strings.HasPrefix(path.Base(f.Name), phase) })
	if first < 0 {
		return nil
	}
	r, err := files[first].Open(ctx)
	if err != nil {
		return nil
	}
	defer r.Close()
	var message strings.Builder
	if _, err := io.Copy(&message, r); err != nil {
		return nil
	}
	return errors.New(message.String())
}
