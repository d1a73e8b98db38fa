package suite

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/units"
	"github.com/onesort/onesort/job"
)

// A Workload is one sort job, whichever program runs it.
type Workload struct {
	Data     dataset.Set // the input is generated from this,
	Input    string      // unless this names one
	Options  job.Job     // with no inputs and no output
	Pipe     string      // the ends of the job that are pipes: "in", "out", "both" or ""
	CPUs     int         // that a program may run on; 0 for all
	OutputTo string      // "memory" for a memory file system, or "" for the disk
}

// PipeIn reports whether the input comes through a pipe.
func (w Workload) PipeIn() bool { return w.Pipe == "in" || w.Pipe == "both" }

// PipeOut reports whether the output goes through a pipe.
func (w Workload) PipeOut() bool { return w.Pipe == "out" || w.Pipe == "both" }

// Job returns w as a job that reads in and writes out.
func (w Workload) Job(in, out string) job.Job {
	j := w.Options
	j.Inputs, j.Output = []string{in}, out
	if w.Input == "" && j.DefaultType() == "text" && len(j.KeyList()) == 0 {
		j.Key = "1" // the id
	}
	if j.Partitions > 0 {
		j.Output, j.OutputDir = "", out
	}
	return j
}

// Name returns w's name in results, such as "Sort/shape=zipf/rows=20M".
func (w Workload) Name() string {
	name := "Sort"
	for _, p := range w.parts() {
		name += "/" + p.key + "=" + dataset.NameValue(p.value)
	}
	return name
}

// Title returns w in words, such as "zipf, 20M rows".
func (w Workload) Title() string {
	var words []string
	for _, p := range w.parts() {
		words = append(words, p.words)
	}
	return strings.Join(words, ", ")
}

// A part is one way in which a workload differs from others.
type part struct {
	key, value string // in a name
	words      string // in a title
}

func (w Workload) parts() (parts []part) {
	add := func(shown bool, key, value, words string) {
		if shown {
			parts = append(parts, part{key, value, words})
		}
	}
	file, rows, seed := filepath.Base(w.Input), units.FormatCount(w.Data.Rows), fmt.Sprint(w.Data.Seed)
	add(w.Input != "", "input", file, file)
	add(w.Input == "", "shape", w.Data.Shape, w.Data.Shape)
	add(w.Input == "", "rows", rows, rows+" rows")
	add(w.Data.Seed > dataset.DefaultSeed, "seed", seed, "seed "+seed)
	add(w.Data.Form != dataset.Plain, "form", string(w.Data.Form), w.Data.Form.Title())
	for _, o := range w.Options.Options() {
		if o.Values() != nil {
			parts = append(parts, optionPart(o))
		}
	}
	add(w.Pipe != "", "pipe", w.Pipe, "pipe "+strings.Replace(w.Pipe, "both", "in and out", 1))
	add(w.CPUs > 0, "cpus", fmt.Sprint(w.CPUs), english.Plural(w.CPUs, "CPU", "CPUs"))
	add(w.OutputTo != "", "output-to", w.OutputTo, "output in "+w.OutputTo)
	return parts
}

// optionPart names an option after its flag. Stored results have other names
// for four options, which stay so that old and new runs can be compared.
func optionPart(o job.Option) part {
	value := strings.Join(o.Values(), ",")
	switch o.Flag {
	case "key":
		return part{"column", value, "by column " + strings.Join(o.Values(), " then ")}
	case "key-type":
		return part{"key", value, value + " key"}
	case "reverse":
		return part{"order", "reverse", o.Name()}
	case "keep-line":
		return part{"keep", "line", o.Name()}
	}
	return part{cmp.Or(o.Flag, strings.ToLower(o.Field)), value, strings.TrimSuffix(o.Name()+" "+value, " true")}
}
