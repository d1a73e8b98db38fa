// Evaluate measures how often the gate is right, on this project's engines.
// It works in a folder of its own, and every step can be stopped and resumed.
// Run it from the top of the repository:
//
//	evaluate prepare DIR   clone HEAD and compile it
//	evaluate plant DIR     commit the harmless edits and the planted work there
//	evaluate link DIR      link each build in many layouts
//	evaluate record DIR    add rounds to the interleaved recording
//	evaluate live DIR      run "onesort gate --base" on the builds, in turn
//	evaluate replay DIR    print the figures that follow from all that
//
// Plant, record and live need the machine to themselves.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A lab is the folder that holds an evaluation.
type lab struct {
	dir      string
	deadline time.Time // for starting more work
	flags    []string  // for go test
}

func main() {
	slice := flag.Duration("for", 2*time.Minute, "start no new round, run or link after this long")
	from := flag.Int("from", 0, "replay only the rounds from this one on")
	to := flag.Int("to", 0, "replay only the rounds before this one")
	steady := flag.Bool("steady", true, "measure as this project's workflow does: on one processor, keeping freed memory mapped")
	flag.Parse()

	l := &lab{deadline: time.Now().Add(*slice)}
	if *steady {
		l.flags = []string{"-cpu=1"}
		os.Setenv("GODEBUG", "madvdontneed=0")
	}
	step := map[string]func(context.Context) error{
		"prepare": l.prepare,
		"plant":   l.plant,
		"link":    l.link,
		"record":  l.record,
		"live":    l.runLive,
		"replay":  func(ctx context.Context) error { return l.printFigures(ctx, os.Stdout, *from, *to) },
	}[flag.Arg(0)]
	if step == nil || flag.NArg() != 2 {
		fmt.Fprintln(os.Stderr, "usage: evaluate [flags] {prepare|plant|link|record|live|replay} DIR")
		flag.PrintDefaults()
		os.Exit(2)
	}

	var err error
	if l.dir, err = filepath.Abs(flag.Arg(1)); err == nil {
		err = step(context.Background())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "evaluate:", err)
		os.Exit(1)
	}
}

func (l *lab) path(names ...string) string {
	return filepath.Join(l.dir, filepath.Join(names...))
}

func (l *lab) hasTime() bool { return time.Now().Before(l.deadline) }

func execute(ctx context.Context, dir, name string, args ...string) error {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, output)
	}
	return nil
}
