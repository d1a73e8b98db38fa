package harness

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

// A Program is something that can be timed on a workload.
type Program struct {
	results.Program

	command func(job.Job) (*exec.Cmd, error) // its streams are connected later
	before  *Program                         // if not nil, runs untimed before each sample
	writes  outputKind
	outside *peers.Program // nil for what the onesort binary does
}

// An outputKind says what a program's output is held to.
type outputKind uint8

const (
	sortedRows outputKind = iota
	sameSize
	nothing
)

// Engine returns "onesort sort" with one engine, or "auto", in the given binary.
func Engine(binary, name string) *Program {
	return &Program{Program: results.Program{Name: name, Role: results.Own}, command: withJob(binary, "sort", "--engine="+name, "--counters")}
}

// withJob returns a command that ends in the flags and inputs of a job.
func withJob(binary string, args ...string) func(job.Job) (*exec.Cmd, error) {
	return func(j job.Job) (*exec.Cmd, error) {
		return exec.Command(binary, slices.Concat(args, j.Args(), j.Inputs)...), nil
	}
}

// Programs holds programs by their names in results.
type Programs map[string]*Program

// Builtin returns every program that a suite or a user may name: the engines
// and baselines of the given onesort binary, and the shipped peers.
func Builtin(binary string, engines []string) Programs {
	all := Programs{}
	for _, name := range append(slices.Clone(engines), "auto") {
		all.add(Engine(binary, name))
	}
	step := func(name string, role results.Role, writes outputKind, about string) {
		all.add(&Program{
			Program: results.Program{Name: name, Role: role, Version: about},
			command: withJob(binary, "bench", StepCommand, name), writes: writes,
		})
	}
	step(apiStep, results.Own, sortedRows, "calls job.Job.Run, with none of the command's settings")
	step(suite.Copy, results.Yardstick, sameSize, "reads the input and writes it out, which no sort can beat")
	step(decompressStep, results.Yardstick, nothing, "decodes the input with onesort's decoder, and writes nothing")
	all.add(&Program{
		Program: results.Program{Name: "check", Role: results.Yardstick, Version: "onesort check --ties any, on a sorted output"},
		before:  all["auto"],
		command: func(j job.Job) (*exec.Cmd, error) {
			return exec.Command(binary, append([]string{"check", "--ties=any", j.Inputs[0], output(j)}, j.Args(job.Result, job.Resource)...)...), nil
		},
	})
	all.add(&Program{
		Program: results.Program{Name: "version", Role: results.Yardstick, Version: "onesort --version, which only starts"},
		command: func(job.Job) (*exec.Cmd, error) { return exec.Command(binary, "--version"), nil }, writes: nothing,
	})

	baseline := func(outside peers.Program, writes outputKind) {
		p := all.AddOutside(outside)
		p.Role, p.writes = results.Yardstick, writes
	}
	for _, name := range []string{"gzip", "zstd"} {
		baseline(peers.Program{Name: name, Command: name + ` -t "$IN"`, VersionCommand: name + " --version 2>&1"}, nothing)
	}
	// The peer gnu-sort also starts awk to swap the columns, which matters on a small file.
	bare, _ := peers.Named("gnu-sort")
	bare.Name, bare.Pipeline, bare.Features = "bare-sort", "", []peers.Feature{peers.Int64}
	bare.Command = `LC_ALL=C exec "$PROGRAM" -s -n -t '` + "\t" + `' -k 2,2 -o "$OUT" "$IN"`
	baseline(bare, sameSize)

	for _, p := range peers.Shipped() {
		all.AddOutside(p)
	}
	return all
}

// AddOutside adds an outside program in its fastest form.
func (all Programs) AddOutside(p peers.Program) *Program {
	p = p.Fastest()
	return all.add(&Program{
		Program: results.Program{Name: p.Name, Role: results.Peer, AnyTies: p.Ties == peers.AnyTies, Pipeline: p.Pipeline},
		command: p.Cmd, outside: &p,
	})
}

// add numbers p if another program has its name.
func (all Programs) add(p *Program) *Program {
	p.Name = dataset.NameValue(p.Name)
	for stem, n := p.Name, 2; all[p.Name] != nil; n++ {
		p.Name = fmt.Sprint(stem, "_", n)
	}
	all[p.Name] = p
	return p
}

// Identify finds p's version. Its error wraps [peers.ErrMissing] if p is not
// installed.
func (p *Program) Identify(ctx context.Context) (err error) {
	if p.outside != nil && p.Version == "" {
		p.Version, err = p.outside.Version(ctx)
	}
	return err
}

// lacks returns the features that p would need for j. A program that declares
// none is tried on everything, as its output is verified anyway.
func (p *Program) lacks(j job.Job, w suite.Workload) []peers.Feature {
	if p.outside == nil || len(p.outside.Features) == 0 {
		return nil
	}
	needs := peers.Needs(j)
	for _, feature := range w.Data.Features() {
		needs = append(needs, peers.Feature(feature))
	}
	if strings.HasSuffix(j.Inputs[0], ".csv") && w.Data.Form != dataset.Comma {
		needs = append(needs, peers.Tables)
	}
	return p.outside.Lacks(needs...)
}

func output(j job.Job) string { return j.Output + j.OutputDir }
