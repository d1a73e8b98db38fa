package conformance

import (
	"fmt"
	"strings"
)

// A Property is something that the suite demands, named as it is when broken.
type Property string

// Properties of the output.
const (
	Order       Property = "order"
	LostRows    Property = "lost rows"
	ExtraRows   Property = "extra rows"
	ChangedRows Property = "changed rows"
	TieOrder    Property = "tie order"
	BadRows     Property = "bad rows"  // other rows were set aside than the bad ones
	Partition   Property = "partition" // a row in the wrong part, or the wrong part files
)

// Properties of the run.
const (
	Refused    Property = "refused"    // reported an error on good input
	Crashed    Property = "crashed"    // a program ended with a status other than 0 or 2, or by a signal
	Accepted   Property = "accepted"   // succeeded on bad input
	Message    Property = "message"    // failed, but not in the way the case asks
	Leftovers  Property = "leftovers"  // files left behind or left open
	Hang       Property = "hang"       // no answer within the timeout
	Panic      Property = "panic"      // the engine panicked
	Unexpected Property = "unexpected" // passed, though declared a known failure
)

// Properties of the Go interface.
const (
	Blocks       Property = "blocks" // misnumbered, or written too early
	LostError    Property = "lost error"
	Cancellation Property = "cancellation"
	Goroutines   Property = "goroutines"
	KeptBatch    Property = "kept batch"
	Description  Property = "description" // Name or Estimate
)

// A Fault says how an engine failed a case.
type Fault struct {
	Property Property `json:"property"`
	Detail   string   `json:"detail"`
	Diff     string   `json:"diff,omitempty"` // around the first differing row
	Shrunk   *Shrunk  `json:"shrunk,omitempty"`
	Folder   string   `json:"folder,omitempty"` // holds the whole input, as shrunk, and the right output
	Rerun    string   `json:"rerun,omitempty"`  // a command
}

// Shrunk is the smallest input found that breaks the same property.
type Shrunk struct {
	Rows  int    `json:"rows"`
	Flags string `json:"flags,omitempty"`
	Input string `json:"input"` // its first rows, escaped as in a case file
	Diff  string `json:"diff"`
}

func faultf(p Property, format string, args ...any) *Fault {
	return &Fault{Property: p, Detail: fmt.Sprintf(format, args...)}
}

// String describes the fault in full, on several lines.
func (f *Fault) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", f.Property, f.Detail)
	if f.Diff != "" {
		fmt.Fprintf(&b, "output (-want +got):\n%s", indent(f.Diff))
	}
	if s := f.Shrunk; s != nil {
		fmt.Fprintf(&b, "%s:\n%s", strings.TrimSpace(fmt.Sprintf("shrunk to %s %s", count(s.Rows, "row"), s.Flags)), indent(s.Input))
		if s.Diff != "" {
			fmt.Fprintf(&b, "its output (-want +got):\n%s", indent(s.Diff))
		}
	}
	if f.Folder != "" {
		fmt.Fprintf(&b, "whole input and right output: %s\n", f.Folder)
	}
	if f.Rerun != "" {
		fmt.Fprintf(&b, "rerun: %s\n", f.Rerun)
	}
	return b.String()
}

func indent(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
