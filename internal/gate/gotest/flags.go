package gotest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// testFlags are go test's flags, sorted by who acts on them.
type testFlags struct {
	build   []string // for go list and go test -c
	ldflags string   // kept apart, to be joined with the layout
	run     []string // for the test binary

	// The gate acts on -benchtime itself, and heeds -cpu and -skip.
	skip                string
	iterations          int
	sampleTime          time.Duration
	oneCPU, severalCPUs bool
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
		case name == "benchtime":
			if err := flags.setBenchtime(value); err != nil {
				return testFlags{}, err
			}
		case slices.Contains(runOptions, name):
			switch name {
			case "cpu":
				flags.oneCPU, flags.severalCPUs = value == "1", value != "1"
			case "skip":
				flags.skip = value
			}
			flags.run = append(flags.run, "-test."+name+"="+value)
		case slices.Contains(runSwitches, name):
			flags.run = append(flags.run, "-test."+setting)
		default:
			flags.build = append(flags.build, arg)
		}
	}
	return flags, nil
}

func (f *testFlags) setBenchtime(value string) (err error) {
	f.iterations, f.sampleTime = 0, 0
	if digits, isCount := strings.CutSuffix(value, "x"); isCount {
		f.iterations, err = strconv.Atoi(digits)
	} else {
		f.sampleTime, err = time.ParseDuration(value)
	}
	if err != nil || (f.iterations <= 0 && f.sampleTime <= 0) {
		return fmt.Errorf("-benchtime is a time such as 50ms or a count such as 100x, not %q", value)
	}
	return nil
}
