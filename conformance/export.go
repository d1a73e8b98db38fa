package conformance

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/onesort/onesort/job"
)

// exportReadme defines the export for its readers. The types below must keep to it.
//
//go:embed export.md
var exportReadme string

// exportFormat rises when a reader of the last format could misread an export.
const exportFormat = 1

type manifest struct {
	Format int            `json:"format"`
	Suite  string         `json:"suite"`
	Cases  []exportedCase `json:"cases"`
}

// An exportedCase is an entry of the manifest, and the file case.json.
type exportedCase struct {
	Suite string `json:"suite"`
	Case

	Files   []string       `json:"files"`
	Inputs  []string       `json:"inputs"`
	Flags   string         `json:"flags"`
	Options map[string]any `json:"options"`
	Hints   map[string]any `json:"hints"`

	Output      string `json:"output"`
	Parts       int    `json:"parts,omitempty"`
	Compression string `json:"compression,omitempty"`
	Fails       bool   `json:"fails"`
	MayFail     bool   `json:"may_fail,omitempty"`
}

// Export writes the cases to a new folder as plain files, with a README that
// lets a program in any language run them. It returns how many it wrote.
func (s Suite) Export(dir string) (int, error) {
	entries, err := s.selected()
	if err != nil {
		return 0, err
	}
	if existing, _ := os.ReadDir(dir); len(existing) > 0 {
		return 0, fmt.Errorf("cannot export to %s: it is not empty", dir)
	}
	m := manifest{Format: exportFormat, Suite: Version, Cases: []exportedCase{}}
	for _, e := range entries {
		if e.job == nil || e.job.flagErr != nil { // it tests a Go interface, or onesort's own flags
			continue
		}
		about, err := e.job.export(filepath.Join(dir, e.Name))
		if err != nil {
			return 0, fmt.Errorf("%s: %w", e.Name, err)
		}
		m.Cases = append(m.Cases, about)
	}
	return len(m.Cases), writeFiles(dir, []file{{"README.md", exportReadme}, {"manifest.json", jsonText(m)}})
}

// export writes one case's folder.
func (c *jobCase) export(dir string) (exportedCase, error) {
	c, err := c.generated()
	if err != nil {
		return exportedCase{}, err
	}
	about := c.describe()
	files := append([]file{{"case.json", jsonText(about)}}, c.files...)
	if c.fails == nil {
		golden, err := c.golden()
		if err != nil {
			return about, err
		}
		for _, f := range golden {
			files = append(files, file{path.Join("want", f.name), f.data})
		}
		if c.job.BadRows != "" {
			files = append(files, file{"want-bad-rows", c.badRows})
		}
	}
	return about, writeFiles(dir, files)
}

func (c *jobCase) describe() exportedCase {
	about := exportedCase{
		Suite: Version, Case: newCase(c.name, c.why, c.needs...),
		Files: []string{}, Inputs: c.job.Inputs, Flags: c.flags, Options: map[string]any{}, Hints: map[string]any{},
		Output: c.job.Output, Compression: compressionOf(c.job.Output), Fails: c.fails != nil, MayFail: c.mayFail != nil,
	}
	if c.piped() {
		about.Output = "-"
	} else if c.job.OutputDir != "" {
		about.Output, about.Parts = c.job.OutputDir, max(c.job.Partitions, 1)
	}
	for _, f := range c.files {
		about.Files = append(about.Files, f.name)
	}
	j := c.job
	j.Output, j.OutputDir = "", ""
	for _, o := range j.Options() {
		values, name, into := o.Values(), o.Flag, about.Options
		if name == "" {
			name = o.Settings[0]
		}
		if o.Kind == job.Resource {
			into = about.Hints
		}
		switch {
		case values == nil:
		case o.Field == "Keys":
			into[name] = values
		case o.Field == "Columns":
			into[name] = j.Columns
		case o.IsSwitch():
			into[name] = values[0] == "true"
		default:
			into[name] = values[0]
		}
	}
	return about
}

func jsonText(v any) string {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetIndent("", " ")
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // this package's types always encode
	return text.String()
}
