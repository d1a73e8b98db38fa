package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/workload"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

// A Program is something that can be timed on a workload.
type Program struct {
	results.Program

	command commandFunc
	before  commandFunc    // if not nil, runs untimed before each sample
	writes  product        // what the output is held to
	outside *peers.Program // nil for what the onesort binary does
}

// A commandFunc returns the command for one sample. The job is the workload
// with its paths; the command's streams are connected later.
type commandFunc func(workload.Workload, job.Job) (*exec.Cmd, error)

type product uint8

const (
	sortedRows product = iota
	sameSize
	nothing
)

// Engine returns "onesort sort" with one engine, or "auto", in the given binary.
func Engine(binary, name string) Program {
	return Program{
		Program: results.Program{Name: name, Role: results.Own},
		command: func(_ workload.Workload, j job.Job) (*exec.Cmd, error) {
			return exec.Command(binary, sortArguments(name, j)...), nil
		},
	}
}

// Outside returns an outside program, in its fastest form.
func Outside(p peers.Program) Program {
	p = p.Fastest()
	return Program{
		Program: results.Program{Name: workload.NameValue(p.Name), Role: results.Peer, AnyTies: p.Ties == peers.AnyTies},
		command: func(_ workload.Workload, j job.Job) (*exec.Cmd, error) { return p.Cmd(j) },
		outside: &p,
	}
}

// Builtin returns every program that a suite or a user may name: the engines
// and yardsticks of the given onesort binary, and the shipped peers.
func Builtin(binary string) []Program {
	var programs []Program
	for _, engine := range job.Engines() {
		programs = append(programs, Engine(binary, engine.Name()))
	}
	programs = append(programs,
		Engine(binary, "auto"),
		step(binary, apiStep, results.Own, sortedRows, "calls job.Job.Run, with none of the command's settings"),
		step(binary, suite.Floor, results.Yardstick, sameSize, "reads the input and writes it out: the floor"),
		step(binary, decompressStep, results.Yardstick, nothing, "decodes the input with onesort's decoder, and writes nothing"),
		checker(binary),
		decoder("gzip"),
		decoder("zstd"),
		bareSort(),
	)
	for _, p := range peers.Shipped() {
		programs = append(programs, Outside(p))
	}
	return programs
}

// step returns a program that has the binary call [Step].
func step(binary, name string, role results.Role, writes product, about string) Program {
	return Program{
		Program: results.Program{Name: name, Role: role, Version: about},
		writes:  writes,
		command: func(w workload.Workload, j job.Job) (*exec.Cmd, error) {
			request, err := json.Marshal(stepRequest{name, w, input(j), output(j), j.Spill.Dir})
			return exec.Command(binary, "bench", StepCommand, string(request)), err
		},
	}
}

func checker(binary string) Program {
	return Program{
		Program: results.Program{Name: "check", Role: results.Yardstick, Version: "onesort check --ties any, on a sorted output"},
		before:  Engine(binary, "auto").command,
		command: func(_ workload.Workload, j job.Job) (*exec.Cmd, error) {
			args := append([]string{"check", "--ties=any", input(j), output(j)}, resultFlags(j)...)
			return exec.Command(binary, args...), nil
		},
	}
}

// decoder returns a compressor's own command, decoding without writing.
func decoder(name string) Program {
	p := Outside(peers.Program{Name: name, Command: name + ` -t "$IN"`, VersionCommand: name + " --version 2>&1"})
	p.Role, p.writes = results.Yardstick, nothing
	return p
}

// bareSort returns GNU sort alone. Its peer also starts the programs that swap
// the columns, which matters on a small file.
func bareSort() Program {
	gnu, _ := peers.Named("gnu-sort")
	gnu.Name, gnu.Features = "bare-sort", []peers.Feature{peers.Int64}
	gnu.Command = `LC_ALL=C exec "$PEER/bin/sort" -s -n -t '` + "\t" + `' -k 2,2 -o "$OUT" "$IN"`
	p := Outside(gnu)
	p.Role, p.writes = results.Yardstick, sameSize
	return p
}

// Identify finds p's version. Its error wraps [peers.ErrMissing] if p is not
// installed.
func (p *Program) Identify(ctx context.Context) (err error) {
	if p.outside != nil {
		p.Version, err = p.outside.Version(ctx)
	}
	return err
}

// lacks returns the features that p would need for j. A program that declares
// none is tried on everything, as its output is verified anyway.
func (p Program) lacks(w workload.Workload, j job.Job) []peers.Feature {
	if p.outside == nil || len(p.outside.Features) == 0 {
		return nil
	}
	needs := peers.Needs(j)
	switch w.Form {
	case dataset.CRLF:
		needs = append(needs, peers.LineEnds)
	case dataset.Comma:
		needs = append(needs, peers.Separators)
	case dataset.Gzip, dataset.Zstd:
		needs = append(needs, peers.Compressed)
	case dataset.Files:
		needs = append(needs, peers.Folders)
	}
	return p.outside.Lacks(needs...)
}

func input(j job.Job) string  { return j.Inputs[0] }
func output(j job.Job) string { return j.Output + j.OutputDir }

// A flagList gathers the flags whose conditions hold.
type flagList []string

func (f *flagList) add(condition bool, flag string) {
	if condition {
		*f = append(*f, flag)
	}
}

// resultFlags returns the flags of sort and check that decide j's result.
func resultFlags(j job.Job) flagList {
	var flags flagList
	flags.add(j.Key != "", "--key="+j.Key)
	flags.add(j.KeyType == engines.Text, "--key-type=text")
	flags.add(j.Reverse, "--reverse")
	flags.add(j.KeepLine, "--keep-line")
	flags.add(j.Reduce == job.Count, "--reduce=count")
	flags.add(j.Partitions > 0, "--partitions="+strconv.Itoa(j.Partitions))
	if j.Limit != nil {
		flags = append(flags, fmt.Sprint("--limit=", *j.Limit))
	}
	return flags
}

func sortArguments(engine string, j job.Job) []string {
	flags := resultFlags(j)
	flags.add(j.Output != "", "--output="+j.Output)
	flags.add(j.OutputDir != "", "--output-dir="+j.OutputDir)
	flags.add(j.Memory > 0, "--memory="+workload.FormatSize(j.Memory))
	flags.add(j.Workers > 0, "--workers="+strconv.Itoa(j.Workers))
	return append([]string{"sort", input(j), "--engine=" + engine, "--temp-dir=" + j.Spill.Dir, "--counters"}, flags...)
}
