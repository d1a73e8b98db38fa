package job

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"github.com/onesort/onesort/internal/message"
)

// Args returns the flags of "onesort sort" that describe j: those of the given
// kinds, or all. It leaves out the inputs, the engine and Go functions.
func (j Job) Args(kinds ...Kind) (args []string) {
	for _, o := range j.Options() {
		if len(kinds) > 0 && !slices.Contains(kinds, o.Kind) {
			continue
		}
		for _, value := range o.Values() {
			switch {
			case o.Flag == "":
				args = append(args, "--define="+o.Settings[0]+"="+value)
			case o.isSwitch && value == "true":
				args = append(args, o.Name())
			default:
				args = append(args, o.Name()+"="+value)
			}
		}
	}
	return args
}

// ParseArgs returns the job that the flags and inputs of "onesort sort"
// describe. That job's errors and notices name flags, where those of any other
// job name fields.
func ParseArgs(args []string) (Job, error) {
	j := Job{fromFlags: true}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	settings := flags.StringArrayP("define", "D", nil, "")
	options := j.Options()
	given := make([][]string, len(options))
	for i, o := range options {
		if o.Flag != "" {
			flags.StringArrayVarP(&given[i], o.Flag, o.Short, nil, "")
		}
		if o.Flag != "" && o.isSwitch {
			flags.Lookup(o.Flag).NoOptDefVal = "true"
		}
	}
	if err := flags.Parse(args); err != nil {
		return j, err
	}
	j.Inputs = flags.Args()

	// Settings go first, so that --partitioner overrules the one that they imply.
	var named []string
	for _, setting := range *settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return j, fmt.Errorf("-D %s: want name=value", setting)
		}
		if err := j.Set(name, value); err != nil {
			return j, fmt.Errorf("-D: %w", err)
		}
		named = append(named, name)
	}
	for i, o := range options {
		var earlier string
		if at := slices.IndexFunc(named, func(name string) bool { return slices.Contains(o.Settings, name) }); at >= 0 {
			earlier = "-D " + named[at]
		}
		for _, text := range given[i] {
			before := o.get()
			if err := o.set(text); err != nil {
				return j, fmt.Errorf("%s %q: %w", o.Name(), text, err)
			}
			if earlier != "" && !o.repeatable && !slices.Equal(before, o.get()) {
				return j, fmt.Errorf("%s %s and %s disagree; give only one", o.Name(), text, earlier)
			}
			earlier = o.Name() + " " + text
		}
	}
	return j, nil
}

// Errorf is [fmt.Errorf] for a message about j. The format names options as
// flags, which become the names of fields unless j came from [ParseArgs].
func (j Job) Errorf(format string, args ...any) error { return j.printer().Errorf(format, args...) }

func (j Job) printer() message.Printer {
	if j.fromFlags {
		return nil
	}
	return func(format string) string { return fieldNames().Replace(format) }
}

var fieldNames = sync.OnceValue(func() *strings.Replacer {
	options := append(new(Job).Options(), Option{Field: "Engine", Flag: "engine"})
	slices.SortFunc(options, func(a, b Option) int { return len(b.Flag) - len(a.Flag) }) // --output-dir before --output
	var pairs []string
	for _, o := range options {
		pairs = append(pairs, o.Name(), "Job."+o.Field)
	}
	return strings.NewReplacer(pairs...)
})
