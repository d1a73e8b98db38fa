package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/onesort/onesort/conformance"
	"github.com/onesort/onesort/peers"
)

// conformTargets are the flags that a failure's rerun command repeats.
type conformTargets struct {
	names, files, commands []string
	anyTies                bool
	cases                  string
}

func (c *conformTargets) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&c.names, "engine", nil, "an engine or a shipped peer, by `NAME` (repeatable; default every engine)")
	flags.StringArrayVar(&c.files, "engine-file", nil, "the program that `FILE.toml` describes (repeatable)")
	flags.StringArrayVar(&c.commands, "exec", nil, "a shell `COMMAND` that sorts $IN into $OUT (repeatable)")
	addChoice(cmd, &c.anyTies, "ties", "stable|any", "the order of equal keys that outside programs are held to", false, true)
	_ = cmd.RegisterFlagCompletionFunc("engine", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return conformNames(), cobra.ShellCompDirectiveNoFileComp
	}) // the flag exists
}

func conformNames() []string {
	names := engineNames()
	for _, p := range peers.Shipped() {
		names = append(names, p.Name)
	}
	return names
}

func (c *conformTargets) targets() (targets []conformance.Target, err error) {
	names := c.names
	if len(c.names)+len(c.files)+len(c.commands) == 0 {
		names = engineNames()
	}
	for _, name := range names {
		if e := engineNamed(name); e != nil {
			targets = append(targets, conformance.Target{Engine: e, Version: buildVersion(), Command: c.rerun("--engine", name)})
		} else if p, ok := peers.Named(name); ok {
			targets = append(targets, c.program(p, "--engine", name))
		} else {
			return nil, fmt.Errorf("--engine %s: choose from %s", name, strings.Join(conformNames(), ", "))
		}
	}
	for _, file := range c.files {
		p, err := peers.Load(file)
		if err != nil {
			return nil, err
		}
		targets = append(targets, c.program(p, "--engine-file", file))
	}
	for i, command := range c.commands {
		p := peers.Exec(command)
		if len(c.commands) > 1 {
			p.Name += fmt.Sprint(i + 1)
		}
		targets = append(targets, c.program(p, "--exec", command))
	}
	return targets, nil
}

func (c *conformTargets) program(p peers.Program, flag, value string) conformance.Target {
	if c.anyTies {
		p.Ties = peers.AnyTies
	}
	return conformance.Target{Program: p, Command: c.rerun(flag, value)}
}

func (c *conformTargets) rerun(flag, value string) string {
	command := shellquote.Join(os.Args[0], "conform", flag, value)
	if c.anyTies {
		command += " --ties any"
	}
	if c.cases != "" {
		command += " --cases " + shellquote.Join(c.cases)
	}
	return command
}
