package gotest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A driver is a test that runs a benchmark each time a byte arrives on standard
// input. With it, the two sides take turns within milliseconds of each other,
// and a process starts once a round, not once a sample. It is laid over the
// package at build time, so nothing is written there.
//
// Its imports are renamed so that they clash with nothing in the package.
const driverSource = `package %s

import (
	gate_flag "flag"
	gate_os "os"
	gate_regexp "regexp"
	gate_testing "testing"
)

func %s(*gate_testing.T) {
	requests := gate_os.Stdin
	gate_os.Stdin, _ = gate_os.Open(gate_os.DevNull)
	for {
		if _, err := requests.Read(make([]byte, 1)); err != nil {
			gate_flag.Set("test.bench", "")
			return
		}
		gate_testing.RunBenchmarks(gate_regexp.MatchString, []gate_testing.InternalBenchmark{%s})
		gate_os.Stdout.WriteString(%q)
	}
}
`

// endOfSample is the line by which a driver says that it is waiting.
const endOfSample = "onesort gate: end of sample\n"

// driverName names the driver for a package clause: p and p_test each have one.
func driverName(clause string) string { return "TestOnesortGate_" + clause }

// writeOverlay writes p's drivers beside the test binary at path, and returns
// the file for go's -overlay flag.
func (p *program) writeOverlay() (string, error) {
	path := p.binary
	replace := map[string]string{}
	for clause, functions := range p.functions {
		var list strings.Builder
		for _, f := range functions {
			fmt.Fprintf(&list, "{Name: %q, F: %s}, ", f, f)
		}
		source := fmt.Appendf(nil, driverSource, clause, driverName(clause), list.String(), "\n"+endOfSample)
		actual := path + "." + clause + ".go"
		if err := os.WriteFile(actual, source, 0o600); err != nil {
			return "", err
		}
		replace[filepath.Join(p.dir, fmt.Sprintf("onesort_gate_%s_driver_test.go", clause))] = actual
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	return path + ".json", os.WriteFile(path+".json", overlay, 0o600)
}
