package results

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"
)

// The limits of one file, past which [Read] refuses it.
const (
	MaxBytes = 64 << 20
	MaxCases = 5000 // and as many programs, workloads and targets
)

var errTooMany = fmt.Errorf("a results file may hold at most %d benchmarks", MaxCases)

// ReadFile is [Read] on the named file.
func ReadFile(path string) (*Run, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file, path)
}

// Read reads a run, and names its file in errors. It also takes the output of
// "go test -bench", which has samples but little about them.
func Read(r io.Reader, name string) (*Run, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("%s is too large: a results file may have at most %d MiB", name, MaxBytes>>20)
	}
	// An editor or a Windows shell may have added a byte-order mark.
	text = bytes.TrimPrefix(text, []byte("\ufeff"))

	d := decoder{run: new(Run), cases: map[ID]*Case{}}
	if err := d.readSamples(text, name); err != nil {
		return nil, err
	}
	number := 0
	for line := range strings.SplitSeq(string(text), "\n") {
		number++
		if err := d.readComment(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if len(d.run.Cases) == 0 && d.format == 0 {
		return nil, fmt.Errorf("%s holds no benchmark results", name)
	}
	d.run.Interrupted = d.format != 0 && (d.end == nil || d.end.Samples != d.samples)
	d.run.describeUnknown()
	return d.run, nil
}

type decoder struct {
	run     *Run
	cases   map[ID]*Case
	format  int // 0 for a file from another tool
	samples int
	end     *ending
}

func (d *decoder) readSamples(text []byte, name string) error {
	reader := benchfmt.NewReader(bytes.NewReader(text), name)
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return record
		case *benchfmt.Result:
			if err := d.addSample(record); err != nil {
				_, line := record.Pos()
				return fmt.Errorf("%s:%d: %w", name, line, err)
			}
		}
	}
	return reader.Err()
}

func (d *decoder) addSample(sample *benchfmt.Result) error {
	d.samples++
	d.run.Machine = Machine{OS: sample.GetConfig("goos"), Arch: sample.GetConfig("goarch"), CPU: sample.GetConfig("cpu")}
	// These are the usual keys in another tool's file. Ours has a header, which is read later.
	d.run.Version = sample.GetConfig("commit")
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if date, err := time.Parse(layout, cmp.Or(sample.GetConfig("commit-time"), sample.GetConfig("date"))); err == nil {
			d.run.Date = date
		}
	}
	c, err := d.caseFor(splitName(sample.Name))
	if err != nil {
		return err
	}
	for _, v := range sample.Values {
		if math.IsNaN(v.Value) || math.IsInf(v.Value, 0) || v.Value < 0 {
			return fmt.Errorf("%v %s is no measurement", v.Value, v.Unit)
		}
		value, unit := benchunit.Tidy(v.Value, v.Unit) // the reader leaves zeros untidied
		c.Add(unit, value)
	}
	return nil
}

func (d *decoder) caseFor(id ID) (*Case, error) {
	if d.cases[id] == nil {
		if len(d.cases) == MaxCases {
			return nil, errTooMany
		}
		d.cases[id] = &Case{ID: id}
		d.run.Cases = append(d.run.Cases, d.cases[id])
	}
	return d.cases[id], nil
}

// splitName takes the program out of a benchmark's name. A benchmark that
// names none stands for its own program.
func splitName(name benchfmt.Name) ID {
	base, parts := name.Parts()
	id := ID{Workload: string(base), Program: string(base)}
	for _, part := range parts {
		if program, ok := bytes.CutPrefix(part, []byte(programKey)); ok {
			id.Program = string(program)
		} else {
			id.Workload += string(part)
		}
	}
	return id
}

func (d *decoder) readComment(line string) error {
	line, isComment := strings.CutPrefix(line, "# ")
	tag, value, _ := strings.Cut(line, " ")
	if !isComment || (d.format == 0 && tag != formatTag) {
		return nil
	}
	object := []byte(value)
	switch tag {
	case formatTag:
		if d.format != 0 {
			return errors.New("a second run starts here; keep each run in a file of its own")
		}
		if err := json.Unmarshal(object, &d.format); err != nil || d.format != format {
			return fmt.Errorf("results have format %s; this release reads format %d", strings.TrimSpace(value), format)
		}
	case runTag:
		return json.Unmarshal(object, &d.run.Header)
	case programTag:
		return appendJSON(&d.run.Programs, object)
	case workloadTag:
		return appendJSON(&d.run.Workloads, object)
	case targetTag:
		return appendJSON(&d.run.Targets, object)
	case failureTag:
		var failed Case
		if err := json.Unmarshal(object, &failed); err != nil {
			return err
		}
		c, err := d.caseFor(failed.ID)
		if err == nil {
			c.Fail(failed.Failure, failed.Detail)
		}
		return err
	case endTag:
		return json.Unmarshal(object, &d.end)
	}
	return nil
}

func appendJSON[T any](list *[]T, object []byte) error {
	if len(*list) == MaxCases {
		return errTooMany
	}
	var item T
	err := json.Unmarshal(object, &item)
	*list = append(*list, item)
	return err
}

// describeUnknown lists the workloads and programs that only samples name.
func (r *Run) describeUnknown() {
	for _, c := range r.Cases {
		if w := r.Workload(c.Workload); !slices.Contains(r.Workloads, w) {
			r.Workloads = append(r.Workloads, w)
		}
		if p := r.Program(c.Program); !slices.Contains(r.Programs, p) {
			r.Programs = append(r.Programs, p)
		}
	}
}
