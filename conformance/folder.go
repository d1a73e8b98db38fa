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
	j.Spill.Dir = temp
	j.Inputs = slices.Clone(j.Inputs)
	paths := []*string{&j.Output, &j.OutputDir, &j.BadRows}
	for i := range j.Inputs {
		paths = append(paths, &j.Inputs[i])
	}
	for _, path := range paths {
		if *path != "" {
			*path = filepath.Join(dir, *path)
		}
	}
	return j
}
