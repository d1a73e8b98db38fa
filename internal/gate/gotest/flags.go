package gotest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/gate"
)

// testFlags are go test's flags, sorted by who acts on them.
type testFlags struct {
	build   []string // for go list and go test -c
	ldflags string   // kept apart, to be joined with the layout
	run     []string // for the test binary
}

// The flags that go test hands to the test binary, and that suit a gate.
var (
	runSwitches = []string{"benchmem", "short", "failfast", "fullpath", "v"}
	runOptions  = []string{"benchtime", "count", "cpu", "parallel", "run", "shuffle", "skip", "timeout"}
)

func splitFlags(args []string) (testFlags, error) {
	var flags testFlags
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if !strings.HasPrefix(arg, "-") {
			flags.build = append(flags.build, arg) // the value of a build flag
			continue
		}
		setting := strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test.")
		name, value, hasValue := strings.Cut(setting, "=")
		if !hasValue && (name == "ldflags" || slices.Contains(runOptions, name)) {
			if i++; i == len(args) {
				return testFlags{}, fmt.Errorf("go test flag %s needs a value", arg)
			}
			value = args[i]
		}

		switch {
		case name == "args":
			flags.run = append(flags.run, args[i+1:]...)
			return flags, nil
		case name == "bench":
			return testFlags{}, fmt.Errorf("select benchmarks with --bench, not with go test's %s", arg)
		case name == "ldflags":
			flags.ldflags = value
		case name == "run" || name == "v":
			// No test is run, and the output is always verbose.
		case slices.Contains(runOptions, name):
			flags.run = append(flags.run, "-test."+name+"="+value)
		case slices.Contains(runSwitches, name):
			flags.run = append(flags.run, "-test."+setting)
		default:
			flags.build = append(flags.build, arg)
		}
	}
	return flags, nil
}

// patternFor returns the -bench pattern that runs b.
func patternFor(b gate.Benchmark) string {
	stem, suffix := b.SplitName()
	return "^Benchmark" + strings.ReplaceAll(regexp.QuoteMeta(stem), "/", "$/^") + "(" + suffix + ")?$"
}
