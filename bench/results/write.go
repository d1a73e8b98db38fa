package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"golang.org/x/perf/benchfmt"
)

// format is the version of the comment lines.
const format = 1

// The tags of the comment lines.
const (
	formatTag   = "onesort-results"
	runTag      = "run"
	programTag  = "program"
	workloadTag = "workload"
	failureTag  = "failure"
	targetTag   = "target"
	endTag      = "end"
)

// An ending closes a whole file.
type ending struct {
	Samples int `json:"samples"`
}

// units lists a sample's values in the order in which they are written.
var units = []struct{ name, better string }{
	{Time, "lower"},
	{RowRate, "higher"},
	{ByteRate, "higher"},
	{CPU, "lower"},
	{PeakRSS, "lower"},
	{Spilled, "lower"},
}

// Write writes r in the form that [Read] and benchstat read.
func (r *Run) Write(w io.Writer) error {
	var e encoder
	e.records = benchfmt.NewWriter(&e.text)
	e.comment(formatTag, format)
	e.comment(runTag, r.Header)
	for _, program := range r.Programs {
		e.comment(programTag, program)
	}
	for _, workload := range r.Workloads {
		e.comment(workloadTag, workload)
	}
	for _, unit := range units {
		key := benchfmt.UnitMetadataKey{Unit: unit.name, Key: "better"}
		e.record(&benchfmt.UnitMetadata{UnitMetadataKey: key, OrigUnit: unit.name, Value: unit.better})
	}

	config := []benchfmt.Config{
		{Key: "goos", Value: []byte(r.Machine.OS), File: true},
		{Key: "goarch", Value: []byte(r.Machine.Arch), File: true},
		{Key: "cpu", Value: []byte(r.Machine.CPU), File: true},
	}
	var end ending
	for _, c := range r.Cases {
		if c.Failure != "" {
			e.comment(failureTag, c)
		}
		for i := range c.Samples() {
			e.record(&benchfmt.Result{Config: config, Name: benchfmt.Name(c.String()), Iters: 1, Values: c.sample(i)})
			end.Samples++
		}
	}
	for _, target := range r.Targets {
		e.comment(targetTag, target)
	}
	if !r.Interrupted {
		e.comment(endTag, end)
	}
	if e.err != nil {
		return e.err
	}
	_, err := e.text.WriteTo(w)
	return err
}

func (c *Case) sample(i int) []benchfmt.Value {
	var values []benchfmt.Value
	for _, unit := range units {
		if i >= len(c.Values[unit.name]) {
			continue
		}
		v := benchfmt.Value{Value: c.Values[unit.name][i], Unit: unit.name}
		if unit.name == Time {
			v.OrigValue, v.OrigUnit = math.Round(v.Value*1e9), "ns/op" // the one unit that every tool knows
		}
		values = append(values, v)
	}
	return values
}

// An encoder gathers a file's text and the errors met on the way.
type encoder struct {
	text    bytes.Buffer
	records *benchfmt.Writer
	err     error
}

func (e *encoder) record(record benchfmt.Record) {
	e.err = errors.Join(e.err, e.records.Write(record))
}

func (e *encoder) comment(tag string, value any) {
	text, err := json.Marshal(value)
	e.err = errors.Join(e.err, err)
	fmt.Fprintf(&e.text, "# %s %s\n", tag, text)
}
