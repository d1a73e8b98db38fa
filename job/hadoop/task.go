package hadoop

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/onesort/onesort/job/storage"
)

// TaskCommand is the first argument of the program when Hadoop runs it.
const TaskCommand = "hadoop-task"

const pipeBuffer = 256 << 10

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
	case "map":
		err = p.runMapper(t.Stdin, out, counted)
	case "reduce":
		err = p.runReducer(t.Stdin, out, counted)
	default:
		err = fmt.Errorf("no such phase: %q", phase)
	}
	if f, ok := errors.AsType[fault](err); ok {
		return errors.Join(err, f.leave(ctx, t.Storage, p.Faults))
	}
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return counted.report(t.Stderr)
}

// A fault is an error that no further attempt can mend. Hadoop tells the
// launcher only that a process failed, so the task leaves it in a file.
type fault struct {
	error
	at place
}

func (f fault) leave(ctx context.Context, mounts storage.Mounts, dir string) error {
	out, err := mounts.Create(ctx, dir+"/"+string(f.at.append(nil)), storage.WriteOptions{})
	if err != nil {
		return err
	}
	defer out.Abort()
	if _, err := io.WriteString(out, f.Error()); err != nil {
		return err
	}
	return out.Commit()
}

// firstFault returns the earliest in input order of the faults left so far, or nil.
func firstFault(ctx context.Context, mounts storage.Mounts, dir string) error {
	files, err := mounts.List(ctx, []string{dir}, nil)
	if err != nil || len(files) == 0 {
		return nil // Hadoop's own account will have to do
	}
	r, err := files[0].Open(ctx)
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
