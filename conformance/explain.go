package conformance

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var digits = regexp.MustCompile(`\d+`)

// kind is the same for faults that one bug has probably caused: those that
// break the same property, with the same last words if the sorter had any.
func (f *Fault) kind() string {
	if f.Property != Crashed && f.Property != Refused {
		return string(f.Property)
	}
	return string(f.Property) + digits.ReplaceAllString(f.Detail[strings.LastIndexByte(f.Detail, '\n')+1:], "")
}

// failuresByKind returns the indexes of the failed outcomes, in a list for each kind.
func failuresByKind(outcomes []Outcome) (kinds [][]int) {
	index := map[string]int{}
	for i, o := range outcomes {
		if o.Status != Failed {
			continue
		}
		at, ok := index[o.Fault.kind()]
		if !ok {
			at, kinds = len(kinds), append(kinds, nil)
			index[o.Fault.kind()] = at
		}
		kinds[at] = append(kinds[at], i)
	}
	return kinds
}

// size roughly counts a case's rows. A contract case has no input to show, so it counts as the largest.
func (c *jobCase) size() int {
	switch {
	case c == nil:
		return math.MaxInt32
	case c.recipe != nil:
		return c.recipe.rows
	}
	return strings.Count(joinFiles(c.files), "\n")
}

// explain shrinks the input of a failed case, and saves it in a folder of its
// own under r.keep, where it stays for the user.
func (r runner) explain(ctx context.Context, c *jobCase, fault *Fault) error {
	if c == nil {
		return nil
	}
	c, err := c.generated()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(cmp.Or(r.keep, os.TempDir()), 0o777); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(r.keep, "onesort-"+filepath.Base(c.name)+"-")
	if err != nil {
		return err
	}
	fault.Folder = dir
	_, err = r.shrink(ctx, c, fault).export(dir)
	return err
}
