package suite

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/internal/units"
	"github.com/onesort/onesort/job"
)

// A Grid holds the flags that describe workloads. It stands for a workload with
// every combination of their values.
type Grid struct {
	Seed uint64

	inputs, shapes, rows, forms, memory, workers, pipes, cpus, outputs []string
}

// AddFlags defines g's flags. Sort's other options come as a job, to [Grid.Workloads].
func (g *Grid) AddFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&g.inputs, "input", nil, "your own `FILE`, folder, glob or URL (repeatable)")
	flags.StringSliceVar(&g.shapes, "shape", []string{gen.DefaultShape}, "`SHAPES` of generated data, as in gen")
	flags.StringSliceVar(&g.rows, "rows", []string{"5M"}, "`COUNTS` of generated rows")
	flags.StringSliceVar(&g.forms, "form", nil, fmt.Sprint("`FORMS` in which generated data is stored, of ", dataset.Forms()))
	flags.Var(decimal.Flag(&g.Seed, dataset.DefaultSeed), "seed", "of generated data, and of the samples' order")
	flags.StringSliceVarP(&g.memory, "memory", "S", nil, "`SIZES` to cap the process at")
	flags.StringSliceVar(&g.workers, "workers", nil, "`COUNTS` of workers")
	flags.StringSliceVar(&g.pipes, "pipe", nil, "the `ENDS` of the job that are pipes: none, in, out or both")
	flags.StringSliceVar(&g.cpus, "cpus", nil, "`COUNTS` of CPUs to keep each program to, on Linux (default all)")
	flags.StringSliceVar(&g.outputs, "output-to", nil, "the `PLACES` of outputs: disk, or memory for a memory file system")
}

// parseWorkloads returns the workloads that the flags of "onesort bench" describe.
func parseWorkloads(args []string) ([]Workload, error) {
	var g Grid
	var sortArgs []string
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	g.AddFlags(flags)
	for _, o := range append(new(job.Job).Options(), job.Option{Flag: "define", Short: "D"}) {
		if o.Flag != "" && o.Kind != job.Destination && flags.Lookup(o.Flag) == nil {
			flags.FuncP(o.Flag, o.Short, "", func(value string) error {
				sortArgs = append(sortArgs, o.Name()+"="+value)
				return nil
			})
			if o.IsSwitch() {
				flags.Lookup(o.Flag).NoOptDefVal = "true"
			}
		}
	}
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	options, err := job.ParseArgs(sortArgs)
	if err != nil {
		return nil, err
	}
	return g.Workloads(options)
}

// An axis is one list of a grid, and how a value from it changes a workload.
type axis struct {
	flag   string
	values []string
	set    func(w *Workload, value string) error
}

func (g *Grid) axes() []axis {
	source := []axis{
		{"shape", g.shapes, func(w *Workload, v string) error { w.Data.Shape = v; return nil }},
		{"rows", g.rows, func(w *Workload, v string) (err error) {
			if w.Data.Rows, err = decimal.Parse[int64](v); err == nil && (w.Data.Rows == 0 || w.Data.Rows > 1<<62) {
				return errors.New("it must be from 1 to 2^62")
			}
			return err
		}},
		{"form", g.forms, func(w *Workload, v string) error { return oneOf(&w.Data.Form, v, dataset.Forms()...) }},
	}
	if len(g.inputs) > 0 {
		source = []axis{{"input", g.inputs, func(w *Workload, v string) error { w.Input, w.Data = v, dataset.Set{}; return nil }}}
	}
	return append(source,
		axis{"memory", g.memory, func(w *Workload, v string) (err error) { w.Options.Memory, err = units.ParseSize(v); return err }},
		axis{"workers", g.workers, func(w *Workload, v string) error {
			j, err := job.ParseArgs([]string{"--workers=" + v})
			w.Options.Workers = j.Workers
			return errors.Unwrap(err)
		}},
		axis{"pipe", g.pipes, func(w *Workload, v string) error { return oneOf(&w.Pipe, v, "none", "in", "out", "both") }},
		axis{"cpus", g.cpus, func(w *Workload, v string) (err error) {
			if w.CPUs, err = decimal.Parse[int](v); err == nil && w.CPUs == 0 {
				return errors.New("it must be 1 or more")
			}
			return err
		}},
		axis{"output-to", g.outputs, func(w *Workload, v string) error { return oneOf(&w.OutputTo, v, "disk", "memory") }},
	)
}

// oneOf sets target to one of the choices. The first is the default, and is stored as "".
func oneOf[T ~string](target *T, value string, choices ...T) error {
	switch slices.Index(choices, T(value)) {
	case -1:
		return fmt.Errorf("want one of %v", choices)
	case 0:
		value = ""
	}
	*target = T(value)
	return nil
}

// Workloads returns the combinations, each with the given sort options.
func (g *Grid) Workloads(options job.Job) ([]Workload, error) {
	if g.Seed == 0 {
		return nil, errors.New("--seed must be 1 or more")
	}
	all := []Workload{{Data: dataset.Set{Seed: g.Seed}, Options: options}}
	for _, a := range g.axes() {
		if len(all)*len(a.values) > results.MaxCases {
			return nil, errTooMany
		}
		var varied []Workload
		for _, w := range all {
			for _, value := range a.values {
				if err := a.set(&w, value); err != nil {
					return nil, fmt.Errorf("--%s %q: %w", a.flag, value, err)
				}
				varied = append(varied, w)
			}
		}
		if varied != nil {
			all = varied
		}
	}
	return all, validate(all)
}

func validate(workloads []Workload) error {
	inputs := map[string]string{}
	for _, w := range workloads {
		if other, taken := inputs[w.Name()]; taken && other != w.Input {
			return fmt.Errorf("%s and %s would have the same name in the results; rename or link one", other, w.Input)
		}
		inputs[w.Name()] = w.Input
		if err := errors.Join(w.Data.Validate(), w.Job("in", "out").Validate()); err != nil {
			return err
		}
	}
	return nil
}
