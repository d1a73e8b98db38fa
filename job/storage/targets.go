package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A target is a file or folder that the job will replace.
type target struct {
	place             // resolved
	name  string      // as the user gave it
	old   fs.FileInfo // what is there now, or nil

	folder       bool
	mayBeAnInput bool
}

// errDevice is the error for a name that can be written to, but not replaced.
var errDevice = errors.New("is a device or a pipe")

func (m Mounts) locateTarget(ctx context.Context, name string) (target, error) {
	p, err := m.locate(ctx, name)
	if err != nil {
		return target{}, err
	}
	t := target{place: p, name: name, folder: strings.HasSuffix(p.path, "/")}
	if t.old, err = statIfExists(p.disk, p.path); err != nil {
		return target{}, err
	}
	if t.old != nil && !t.old.IsDir() && (!t.old.Mode().IsRegular() || isDescriptor(p)) {
		return t, errDevice
	}
	if t.path, err = p.disk.Resolve(p.path); err == nil && t.old != nil {
		t.old, err = p.disk.Stat(t.path) // under its own name, not a link's
	}
	return t, err
}

// isDescriptor reports whether p stands for a file that the process already
// has open. Replacing that would undo a shell's ">>".
func isDescriptor(p place) bool {
	return p.origin == "" && (p.path == "/dev/stdout" || p.path == "/dev/stderr" ||
		strings.HasPrefix(p.path, "/dev/fd/") || strings.HasPrefix(p.path, "/proc/self/fd/"))
}

func statIfExists(fsys FS, name string) (fs.FileInfo, error) {
	info, err := fsys.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

// targets keep a job's outputs from being read as inputs, and from destroying
// inputs or each other.
type targets []target

func (m Mounts) locateTargets(ctx context.Context, names []string) (targets, error) {
	var all targets
	for i, name := range names {
		if name == "" {
			continue
		}
		t, err := m.locateTarget(ctx, name)
		if errors.Is(err, errDevice) {
			continue
		}
		if err != nil {
			return nil, named(name, err)
		}
		t.mayBeAnInput = i == 0
		for _, other := range all {
			if _, inside := below(other.place, t.place); inside {
				return nil, fmt.Errorf("%s would be lost when %s is written; name another file", name, other.name)
			}
		}
		all = append(all, t)
	}
	return all, nil
}

// checkFile notes an input that the result would replace, and refuses one that
// another output would.
func (l *lister) checkFile(name string, info fs.FileInfo) error {
	for _, t := range l.targets {
		switch {
		case !t.replaces(name, info):
		case t.mayBeAnInput:
			l.replaced = name
		default:
			return fmt.Errorf("%s would replace the input %s; name another file", t.name, name)
		}
	}
	return nil
}

// replaces reports whether t is the given file, or a folder that holds it.
func (t target) replaces(name string, info fs.FileInfo) bool {
	if t.old == nil {
		return false
	}
	if t.origin != "" {
		rest, ok := strings.CutPrefix(name, t.origin+"/")
		_, inside := below(t.place, t.at(path.Clean("/"+rest)))
		return ok && inside
	}
	if t.old.IsDir() {
		resolved, err := t.disk.Resolve(name)
		_, inside := below(t.place, t.at(resolved))
		return err == nil && inside
	}
	return os.SameFile(t.old, info)
}

// checkReach refuses an output that input, which is pattern below the folder
// base, would pick up.
func (all targets) checkReach(input, base place, pattern string) error {
	if len(all) == 0 {
		return nil
	}
	resolved, err := base.disk.Resolve(base.path)
	if err != nil {
		return named(input.String(), err)
	}
	for _, t := range all {
		names, inside := below(base.at(resolved), t.place)
		if !inside || t.folder && len(names) == 0 { // a folder may be sorted in place
			continue
		}
		if t.folder {
			names = append(names, partName(0))
		}
		if reaches(pattern, names) {
			return fmt.Errorf("%s would be read as part of the input %s next time; "+
				"write it elsewhere, or start its name with _", t.name, input)
		}
	}
	return nil
}

// below returns the names that lead from dir down to p. Both are resolved.
func below(dir, p place) (names []string, ok bool) {
	if dir.origin != p.origin {
		return nil, false
	}
	if dir.path == p.path {
		return nil, true
	}
	rest, ok := strings.CutPrefix(p.path, join(dir.path, ""))
	return strings.Split(rest, "/"), ok
}

// reaches reports whether pattern matches a path, or a folder that holds it.
func reaches(pattern string, names []string) bool {
	if slices.ContainsFunc(names, func(name string) bool { return passedOver(name, pattern) }) {
		return false
	}
	for n := range len(names) + 1 {
		path := strings.Join(names[:n], "/")
		if n == 0 && pattern != "**" {
			continue
		}
		if doublestar.MatchUnvalidated(pattern, path) || n < len(names) && doublestar.MatchUnvalidated(pattern, path+"/") {
			return true
		}
	}
	return false
}
