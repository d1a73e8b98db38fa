package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// A sizeFlag is a number of bytes, such as 64M, 64MiB or 2G, in powers of 1024.
type sizeFlag int64

const sizeUnits = "KMGT"

func (s *sizeFlag) Set(text string) error {
	match := regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?) ?(?:([KMGT])I?)?B?$`).FindStringSubmatch(strings.ToUpper(text))
	if match == nil {
		return errors.New("want a size such as 64M, 64MiB or 2G")
	}
	bytes, _ := strconv.ParseFloat(match[1], 64) // too many digits give infinity
	if match[2] != "" {
		bytes = math.Ldexp(bytes, 10*(1+strings.Index(sizeUnits, match[2])))
	}
	if bytes < 1 || bytes >= 1<<60 {
		return errors.New("the size is out of range")
	}
	*s = sizeFlag(bytes)
	return nil
}

func (s *sizeFlag) String() string {
	n, unit := int64(*s), ""
	for i := 0; n != 0 && n%1024 == 0 && i < len(sizeUnits); i++ {
		n, unit = n/1024, sizeUnits[i:i+1]
	}
	return strconv.FormatInt(n, 10) + unit
}

func (*sizeFlag) Type() string { return "SIZE" }

// A choiceFlag sets a variable to one of a few named values.
type choiceFlag[T comparable] struct {
	target *T
	names  []string
	values []T
}

func (c choiceFlag[T]) Set(name string) error {
	i := slices.Index(c.names, name)
	if i < 0 {
		return fmt.Errorf("want one of %s", strings.Join(c.names, ", "))
	}
	*c.target = c.values[i]
	return nil
}

func (c choiceFlag[T]) String() string { return c.names[slices.Index(c.values, *c.target)] }
func (c choiceFlag[T]) Type() string   { return strings.Join(c.names, "|") }

// addChoice defines a flag whose names, split at "|", stand for values, and
// which the shell can complete.
func addChoice[T comparable](cmd *cobra.Command, target *T, name, names, usage string, values ...T) {
	choice := choiceFlag[T]{target, strings.Split(names, "|"), values}
	cmd.Flags().Var(choice, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choice.names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}
