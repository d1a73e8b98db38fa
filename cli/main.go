// Package cli is the onesort command: its flags, terminal output and exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/engines"
)

// An exitStatus is the error of a command that has printed its verdict.
type exitStatus int

const (
	exitNo        exitStatus = 1 // wrong output, a failed case, a regression
	exitError     exitStatus = 2 // usage, bad input, I/O
	exitUndecided exitStatus = 3 // the gate cannot judge
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// commands holds a constructor from each command's file.
var commands []func() *cobra.Command

// version is set by the release script.
var version string

// Main is the whole onesort command: it runs what os.Args asks for, and exits.
// Every subcommand knows the extra engines, by their names, beside the three
// that are built in.
func Main(extra ...engines.Engine) {
	if err := addEngines(extra); err != nil {
		fmt.Fprintln(os.Stderr, "onesort:", err)
		os.Exit(int(exitError))
	}
	os.Exit(runUntilSignal(func(ctx context.Context) int {
		return run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	}))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "onesort",
		Short:         "Sort goods-visit files, and prove and measure the engines that do it",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if isClosedPipe(err) {
		return signalled + int(syscall.SIGPIPE)
	}
	if ctx.Err() == nil || !errors.Is(err, context.Canceled) {
		fmt.Fprintln(stderr, "onesort:", err)
	}
	return int(exitError)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
