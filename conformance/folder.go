package conformance

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onesort/onesort/job"
)

func writeFiles(dir string, files []file) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(f.data), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// readFiles returns all that is in a folder, sorted by name. A folder within
// it is listed under its name and a slash.
func readFiles(dir string) ([]file, error) {
	var files []file
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			files = append(files, file{name + "/", ""})
			return nil
		case !entry.Type().IsRegular(): // reading a FIFO would never end
			files = append(files, file{name, entry.Type().String()})
			return nil
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files = append(files, file{name, string(data)})
		return err
	})
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return files, err
}

// jobIn returns the case's job with its files in one folder and its spills in another.
func (c *jobCase) jobIn(dir, temp string) job.Job {
	j := c.job
	j.Spill.Dir, j.Inputs = temp, slices.Clone(j.Inputs)
	for _, path := range paths(&j) {
		*path = filepath.Join(dir, *path)
	}
	return j
}

// paths returns the inputs and outputs that j names.
func paths(j *job.Job) []*string {
	all := []*string{&j.Output, &j.OutputDir, &j.BadRows}
	for i := range j.Inputs {
		all = append(all, &j.Inputs[i])
	}
	return slices.DeleteFunc(all, func(path *string) bool { return *path == "" })
}
