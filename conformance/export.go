package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/onesort/onesort/peers"
)

// An exportedCase is the file case.json beside a case's inputs and golden.
type exportedCase struct {
	Suite  string          `json:"suite"`
	Why    string          `json:"why"`
	Needs  []peers.Feature `json:"needs,omitempty"`
	Inputs []string        `json:"inputs"`
	Flags  string          `json:"flags,omitempty"`
	Fails  bool            `json:"fails,omitempty"`
}

// Export writes each case to a new folder dir/GROUP/NAME as plain files: its
// inputs, its golden as "want", and case.json. It returns how many it wrote.
func (s Suite) Export(dir string) (int, error) {
	entries, err := s.entries()
	if err != nil {
		return 0, err
	}
	if entries, err = s.selected(entries); err != nil {
		return 0, err
	}
	if existing, _ := os.ReadDir(dir); len(existing) > 0 {
		return 0, fmt.Errorf("cannot export to %s: it is not empty", dir)
	}
	written := 0
	for _, e := range entries {
		if e.job == nil {
			continue
		}
		files, err := e.job.export()
		if err != nil {
			return written, fmt.Errorf("%s: %w", e.name, err)
		}
		if err := writeFiles(filepath.Join(dir, e.name), files); err != nil {
			return written, err
		}
		written++
	}
	return written, nil
}

func (c *jobCase) export() ([]file, error) {
	c, err := c.generated()
	if err != nil {
		return nil, err
	}
	var about bytes.Buffer
	enc := json.NewEncoder(&about)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	if err := enc.Encode(exportedCase{Version, c.why, c.needs, c.job.Inputs, c.flags, c.fails != nil}); err != nil {
		return nil, err
	}
	files := append([]file{{"case.json", about.String()}}, c.files...)
	if c.fails != nil {
		return files, nil
	}
	golden, err := c.golden()
	for _, f := range golden {
		files = append(files, file{path.Join("want", f.name), f.data})
	}
	return files, err
}
