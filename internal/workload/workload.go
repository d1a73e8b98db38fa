// Package workload describes what a benchmark does: an input, and the terms
// under which it is sorted.
package workload

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/job"
)

// DefaultSeed is the seed of a workload that names none.
const DefaultSeed = 1

// A Workload is one sort job, whichever program runs it. Fields that are zero
// are as in a plain "onesort sort FILE -o FILE".
type Workload struct {
	// The input is generated from these four, unless File names one.
	Shape string
	Rows  int64
	Seed  uint64
	Form  dataset.Form
	File  string

	Key        string // a column; with Text, generated data is sorted by id
	Text       bool   // the key is text
	Reverse    bool
	KeepLine   bool
	Limit      int64
	Count      bool // count each key's rows
	Partitions int
	Memory     int64 // cap on the whole process
	Workers    int
	Pipe       Pipe
}

// Pipe says which ends of a job are pipes.
type Pipe string

const (
	PipeIn   Pipe = "in"
	PipeOut  Pipe = "out"
	PipeBoth Pipe = "both"
)

// In reports whether the input comes through a pipe.
func (p Pipe) In() bool { return p == PipeIn || p == PipeBoth }

// Out reports whether the output goes through a pipe.
func (p Pipe) Out() bool { return p == PipeOut || p == PipeBoth }

// Set returns the data set of a workload that has no File.
func (w Workload) Set() dataset.Set {
	return dataset.Set{Shape: w.Shape, Rows: w.Rows, Seed: cmp.Or(w.Seed, DefaultSeed), Form: w.Form}
}

// A trait is one way in which workloads differ.
type trait struct {
	shown      bool
	key, value string // in a name
	words      string // in a title
}

func (w Workload) traits() []trait {
	rows, memory, file := FormatCount(w.Rows), FormatSize(w.Memory), filepath.Base(w.File)
	return []trait{
		{w.File != "", "input", file, file},
		{w.File == "", "shape", w.Shape, w.Shape},
		{w.File == "", "rows", rows, rows + " rows"},
		{w.Set().Seed != DefaultSeed, "seed", fmt.Sprint(w.Seed), fmt.Sprint("seed ", w.Seed)},
		{w.Form != dataset.Plain, "form", string(w.Form), formWords(w.Form)},
		{w.Key != "", "column", w.Key, "by column " + w.Key},
		{w.Text, "key", "text", "text key"},
		{w.Reverse, "order", "reverse", "--reverse"},
		{w.KeepLine, "keep", "line", "--keep-line"},
		{w.Limit > 0, "limit", fmt.Sprint(w.Limit), fmt.Sprint("--limit ", w.Limit)},
		{w.Count, "reduce", "count", "--reduce count"},
		{w.Partitions > 0, "partitions", strconv.Itoa(w.Partitions), fmt.Sprint("--partitions ", w.Partitions)},
		{w.Memory > 0, "memory", memory, "--memory " + memory},
		{w.Workers > 0, "workers", strconv.Itoa(w.Workers), fmt.Sprint("--workers ", w.Workers)},
		{w.Pipe != "", "pipe", string(w.Pipe), "pipe " + strings.Replace(string(w.Pipe), "both", "in and out", 1)},
	}
}

func formWords(form dataset.Form) string {
	switch form {
	case dataset.CRLF:
		return "CRLF"
	case dataset.Comma:
		return "comma-separated"
	case dataset.Files:
		return fmt.Sprintf("in %d files", dataset.FileCount)
	}
	return string(form)
}

// Name returns w's part of a benchmark name, such as "shape=zipf/rows=20M".
func (w Workload) Name() string {
	var parts []string
	for _, t := range w.traits() {
		if t.shown {
			parts = append(parts, t.key+"="+NameValue(t.value))
		}
	}
	return strings.Join(parts, "/")
}

// Title returns w in words, such as "zipf, 20M rows".
func (w Workload) Title() string {
	var parts []string
	for _, t := range w.traits() {
		if t.shown {
			parts = append(parts, t.words)
		}
	}
	return strings.Join(parts, ", ")
}

// Job returns w as a job that reads in and writes out.
func (w Workload) Job(in, out string) job.Job {
	j := job.Job{
		Inputs: []string{in}, Output: out,
		Key: w.Key, Reverse: w.Reverse, KeepLine: w.KeepLine,
		Memory: w.Memory, Workers: w.Workers,
	}
	if w.Text {
		j.KeyType = engines.Text
		if w.File == "" {
			j.Key = cmp.Or(w.Key, "1")
		}
	}
	if w.Limit > 0 {
		j.Limit = &w.Limit
	}
	if w.Count {
		j.Reduce = job.Count
	}
	if w.Partitions > 0 {
		j.Output, j.OutputDir, j.Partitions = "", out, w.Partitions
	}
	return j
}
