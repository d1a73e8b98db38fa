package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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

	folder      bool
	compression string // the suffix of a folder's parts
	direct      bool   // a device, a pipe or an open descriptor: written to, not replaced
	isResult    bool   // it may replace an input
}

func (m Mounts) locateTarget(ctx context.Context, name string) (target, error) {
	p, err := m.locate(ctx, name)
	if err != nil {
		return target{}, err
	}
	t := target{place: p, name: name, folder: strings.HasSuffix(p.path, "/")}
	if t.old, err = statIfExists(p.disk, p.path); err != nil {
		return target{}, err
	}
	if t.old != nil && !t.old.IsDir() {
		// To replace the file behind /dev/stdout would undo a shell's ">>".
		if t.direct = !t.old.Mode().IsRegular() || p.origin == "" && isDescriptor(p.path); t.direct {
			return t, nil
		}
	}
	if t.path, err = p.disk.Resolve(p.path); err == nil && t.old != nil {
		t.old, err = p.disk.Stat(t.path) // under its own name, not a link's
	}
	return t, err
}

// syncParent makes the rename that put t in place durable.
func (t target) syncParent() error {
	if err := t.disk.SyncDir(parent(t.path)); err != nil {
		return fmt.Errorf("is complete, but may not survive a power failure: %w", err)
	}
	return nil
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

func (m Mounts) locateTargets(ctx context.Context, opts ListOptions) (all targets, err error) {
	result := target{name: "stdout", direct: true}
	if opts.Result != "" && opts.Result != "-" {
		result, err = m.locateTarget(ctx, opts.Result)
	} else if f, ok := cmp.Or[io.Writer](opts.Stdout, os.Stdout).(*os.File); ok && opts.BadRows != "" {
		result.old, err = f.Stat()
	}
	result.isResult, result.compression = true, opts.Compression
	if err != nil || opts.BadRows == "" {
		return targets{result}, named(cmp.Or(opts.Result, "stdout"), err)
	}
	bad, err := m.locateTarget(ctx, opts.BadRows)
	if err != nil {
		return nil, named(opts.BadRows, err)
	}
	if result.direct || bad.direct {
		// A terminal or /dev/null can take both.
		if os.SameFile(result.old, bad.old) && bad.old.Mode()&fs.ModeCharDevice == 0 {
			return nil, fmt.Errorf("%s and %s are the same file, so rows would be lost or mixed; name another file", bad.name, result.name)
		}
	} else if _, inside := below(result.place, bad.place); inside {
		return nil, fmt.Errorf("%s would be lost when %s is written; name another file", bad.name, result.name)
	}
	return targets{result, bad}, nil
}

// checkFile notes an input that the result would replace, and refuses one that
// another output would change.
func (l *lister) checkFile(name string, info fs.FileInfo) error {
	for _, t := range l.targets {
		covered, err := t.covers(name, info)
		switch {
		case err != nil:
			return named(name, err)
		case !covered:
		case !t.isResult:
			return fmt.Errorf("%s would replace the input %s; name another file", t.name, name)
		case !t.direct:
			l.Replaced = name
		}
	}
	return nil
}

// covers reports whether t is the given file, or a folder that holds it.
func (t target) covers(name string, info fs.FileInfo) (bool, error) {
	switch {
	case t.old == nil || !info.Mode().IsRegular():
		return false, nil
	case t.origin != "":
		rest, ok := strings.CutPrefix(name, t.origin+"/")
		_, inside := below(t.place, t.at(path.Clean("/"+rest)))
		return ok && inside, nil
	case t.old.IsDir() && !t.direct:
		resolved, err := t.disk.Resolve(name)
		_, inside := below(t.place, t.at(resolved))
		return inside, err
	}
	return os.SameFile(t.old, info), nil
}

// checkReach refuses an output that input, which is pattern below the folder
// base, would pick up.
func (all targets) checkReach(input, base place, pattern string) error {
	for _, t := range all {
		if t.direct {
			continue
		}
		resolved, err := base.disk.Resolve(base.path)
		if err != nil && !isMissing(err) {
			return named(input.String(), err)
		}
		names, inside := below(base.at(resolved), t.place)
		if err != nil || !inside || t.folder && len(names) == 0 { // a folder may be sorted in place
			continue
		}
		if t.folder {
			names = append(names, partName(0)+t.compression)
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
	passedOver := func(name string) bool { return hidden(name) && !slices.Contains(strings.Split(pattern, "/"), name) }
	if slices.ContainsFunc(names, passedOver) {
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
