package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/internal/units"
	"github.com/onesort/onesort/job"
)

const minMemory = 32 * units.MiB

// jobFlags gathers the flags that describe a job, for [job.ParseArgs] to read.
type jobFlags struct {
	args     []string
	settings []string // each -D name=value
}

// add defines the flags of the options of the given kinds, but for any that the
// command has defined already.
func (f *jobFlags) add(cmd *cobra.Command, kinds ...job.Kind) {
	flags := cmd.Flags()
	flags.SortFlags = false
	for _, o := range new(job.Job).Options() {
		if o.Flag == "" || !slices.Contains(kinds, o.Kind) || flags.Lookup(o.Flag) != nil {
			continue
		}
		flag := flags.VarPF(optionFlag{o, &f.args}, o.Flag, o.Short, o.Usage)
		flag.Hidden = o.Usage == ""
		if o.IsSwitch() {
			flag.NoOptDefVal = "true"
		}
		if o.Choices() != nil {
			_ = cmd.RegisterFlagCompletionFunc(o.Flag, cobra.FixedCompletions(o.Choices(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
		}
	}
	flags.StringArrayVarP(&f.settings, "define", "D", nil, "a Hadoop setting, as `name=value`")
}

// An optionFlag adds itself to a list of arguments each time it is given.
type optionFlag struct {
	job.Option
	args *[]string
}

func (o optionFlag) Set(text string) error {
	*o.args = append(*o.args, o.Name()+"="+text)
	return nil
}

func (optionFlag) String() string { return "" }

func (o optionFlag) Type() string {
	if o.IsSwitch() {
		return "bool"
	}
	return strings.Join(o.Choices(), "|")
}

// job returns the job that the flags describe. With passOn, settings that mean
// nothing here are left for a cluster to judge.
func (f *jobFlags) job(cmd *cobra.Command, inputs []string, passOn bool) (job.Job, error) {
	args := slices.Clone(f.args)
	for _, setting := range f.settings {
		name, value, ok := strings.Cut(setting, "=")
		if !passOn || !ok || !errors.Is(new(job.Job).Set(name, value), job.ErrUnknownSetting) {
			args = append(args, "--define="+setting)
		}
	}
	j, err := job.ParseArgs(args)
	if err == nil && j.Memory > 0 && j.Memory < minMemory {
		err = fmt.Errorf("--memory %s is too little: the least is 32M", units.FormatSize(j.Memory))
	}
	j.Inputs, j.Stdin, j.Stdout, j.Storage = inputs, cmd.InOrStdin(), cmd.OutOrStdout(), mounts(f.settings...)
	return j, err
}
