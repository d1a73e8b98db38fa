package storage

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// isGlob reports whether a path on which Stat failed is a pattern. To some
// systems a pattern is not a missing name but an impossible one.
func isGlob(path string, statErr error) bool {
	const invalidNameOnWindows = syscall.Errno(123)
	return strings.ContainsAny(path, "*?[{") && (errors.Is(statErr, fs.ErrNotExist) ||
		errors.Is(statErr, syscall.ENAMETOOLONG) || errors.Is(statErr, invalidNameOnWindows))
}

func (l *lister) addGlob(glob place) error {
	dir, pattern := doublestar.SplitPattern(glob.path)
	base := glob.at(dir)
	matches, err := doublestar.Glob(globFS{base, pattern}, pattern,
		doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		return named(glob.String(), err)
	}
	if len(matches) == 0 {
		return named(glob.String(), errors.New("no file matches"))
	}
	if err := l.targets.checkReach(glob, base, pattern); err != nil {
		return err
	}
	for _, match := range matches {
		p := base.at(join(dir, match))
		info, err := p.disk.Stat(p.path)
		if err != nil {
			return named(p.String(), err)
		}
		if err := l.addRoot(p, info); err != nil {
			return err
		}
	}
	return nil
}

// passedOver reports whether a name is hidden and the pattern does not spell it out.
func passedOver(name, pattern string) bool {
	isBoundary := func(r rune) bool { return strings.ContainsRune("/{,}", r) }
	return hidden(name) && !slices.Contains(strings.FieldsFunc(pattern, isBoundary), name)
}

// globFS shows the glob library a folder without the names that are passed over.
type globFS struct {
	base    place
	pattern string
}

func (g globFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (g globFS) Stat(name string) (fs.FileInfo, error) {
	info, err := g.base.disk.Stat(join(g.base.path, name))
	if errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	return info, err
}

func (g globFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := g.base.disk.ReadDir(join(g.base.path, name))
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return passedOver(e.Name(), g.pattern) }), err
}
