// Package peers lets an outside program stand in for an engine.
//
// A [Program] is a shell command that finds its job in the environment, so no
// path is ever pasted into it. It comes from an engine file ([Load]), from a
// command line ([Exec]), or with onesort ([Shipped]).
package peers

import (
	"fmt"
	"regexp"
	"slices"
)

// A Program is an outside sorter and what it claims to do.
type Program struct {
	Name           string
	Command        string // for sh -c
	VersionCommand string // for sh -c; if it fails, the program is missing
	Ties           Ties
	Features       []Feature
	KnownFailures  []KnownFailure
	Pipeline       string   // such as "awk | sort", if the program does not do the job alone
	Env            []string // NAME=value pairs that both commands also get

	install string // how to get the program, if it is a shipped one
}

// Ties says in what order a program writes rows whose keys are equal.
type Ties uint8

const (
	StableTies Ties = iota // input order
	AnyTies                // no order that it promises; it runs with TIES=any
	EitherTies             // input order, but it has a faster form for TIES=any
)

// A KnownFailure admits that a program fails some cases within its features.
type KnownFailure struct {
	Pattern *regexp.Regexp // searched for in a case's "group/name"
	Reason  string
}

// Exec returns the program that runs command, with no features.
func Exec(command string) Program {
	return Program{Name: "exec", Command: command}
}

// Fastest returns p in its fastest form, which may have [AnyTies].
func (p Program) Fastest() Program {
	if p.Ties == EitherTies {
		p.Ties = AnyTies
	}
	return p
}

// Lacks returns those of the features that p does not declare.
func (p Program) Lacks(features ...Feature) []Feature {
	onTable := slices.Contains(features, Tables) && slices.Contains(p.Features, Tables)
	return slices.DeleteFunc(slices.Clone(features), func(f Feature) bool {
		return slices.Contains(p.Features, f) || onTable && slices.Contains(tableFeatures, f)
	})
}

// UnmarshalText reads "stable", "any" or "either".
func (t *Ties) UnmarshalText(text []byte) error {
	i := slices.Index([]string{"stable", "any", "either"}, string(text))
	if i < 0 {
		return fmt.Errorf("ties is %q: choose stable, any or either", text)
	}
	*t = Ties(i)
	return nil
}
