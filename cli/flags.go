package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// A choiceFlag sets a variable to one of a few named values.
type choiceFlag[T comparable] struct {
	target *T
	names  []string
	values []T
	given  bool
}

func (c *choiceFlag[T]) Set(name string) error {
	i := slices.Index(c.names, name)
	if i < 0 {
		return fmt.Errorf("want one of %s", strings.Join(c.names, ", "))
	}
	if c.given && *c.target != c.values[i] {
		return fmt.Errorf("it was given as %s already", c)
	}
	*c.target, c.given = c.values[i], true
	return nil
}

func (c *choiceFlag[T]) String() string { return c.names[slices.Index(c.values, *c.target)] }
func (c *choiceFlag[T]) Type() string   { return strings.Join(c.names, "|") }

// addChoice defines a flag whose names, split at "|", stand for values, and
// which the shell can complete.
func addChoice[T comparable](cmd *cobra.Command, target *T, name, names, usage string, values ...T) {
	choice := &choiceFlag[T]{target: target, names: strings.Split(names, "|"), values: values}
	cmd.Flags().Var(choice, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choice.names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}
