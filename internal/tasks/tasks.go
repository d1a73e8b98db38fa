// Package tasks joins a job to a cluster. Package job cuts a job into map and
// reduce tasks and can run each of them, but knows no cluster. A cluster runs
// the tasks and carries blocks between them, but knows no row.
//
// The functions are variables that package job sets, so that none of this is
// part of its API.
package tasks

import "context"

// A Plan is a job cut into tasks. It must be committed or aborted.
type Plan interface {
	Maps() int
	Reduces() int

	// Input returns the largest range of a file that a map task reads, or no name.
	Input(task int) (name string, from, to int64)

	// Encode returns what [Load] takes.
	Encode() ([]byte, error)

	// Commit takes the folder that holds the files of one successful attempt at
	// every task, by its path and its URL's scheme and host. It accounts for every
	// row, and then makes the parts the job's output.
	Commit(ctx context.Context, origin, dir string) (counters any, err error)
	Abort()
}

// A Runner runs a plan's tasks. An attempt writes its files in dir, the URL of
// a folder that exists and is its own.
type Runner interface {
	Reduces() int

	// Map calls send with each block and the reducer that it is for.
	Map(ctx context.Context, task int, dir string, send func(reducer int, block []byte) error) error

	// Reduce needs its blocks in the order of their map tasks, and then in the
	// order in which they were sent. Next appends one to buffer, or returns io.EOF.
	Reduce(ctx context.Context, task int, dir string, next func(buffer []byte) ([]byte, error)) error
}

var (
	// New plans a job.Job, and refuses one that cannot be done in tasks.
	New func(ctx context.Context, job any) (Plan, error)

	// Load reads an encoded plan. Of resources, which is a job.Job, it takes the
	// storage, the memory, the workers and the folder for temporary data.
	Load func(plan []byte, resources any) (Runner, error)
)
