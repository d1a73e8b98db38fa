package gotest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/mod/modfile"
)

// A tree is one version of the repository: the work tree, or a copy in scratch.
type tree struct {
	root   string
	files  []string // relative to root, with slashes
	gowork string   // the value of GOWORK for commands that run in it
}

func (t *tree) path(name string) string { return filepath.Join(t.root, filepath.FromSlash(name)) }

// name is the inverse of path. It reports false for a path outside the tree.
func (t *tree) name(path string) (string, bool) {
	name, err := filepath.Rel(t.root, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// mix copies t to root, but takes the named files from other, or leaves them
// out if other lacks them.
func (t *tree) mix(root string, other *tree, names []string) (*tree, error) {
	mixed := &tree{root: root, files: slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.files, names))))}
	for _, name := range mixed.files {
		source := t
		if slices.Contains(names, name) {
			source = other
		}
		if err := copyFile(mixed.path(name), source.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return mixed, nil
}

// copyFile copies a regular file or a symbolic link, and makes its folder.
func copyFile(to, from string) error {
	info, err := os.Lstat(from)
	if err != nil || info.IsDir() { // git lists a submodule as a file
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}

// A workspace is the go.work file that the user's go command would use.
type workspace struct {
	path   string // "" if there is none
	shared bool   // git does not track it, so it is no part of the change
}

// relocate makes the copy t build from its own files. The paths in go.mod and
// go.work files were written for the work tree: those that lead into it are
// turned to lead into t, and those that lead out keep their destination.
func (t *tree) relocate(work *tree, space workspace, prefix string) error {
	for _, name := range t.files {
		if base := path.Base(name); base == "go.mod" || base == "go.work" {
			if err := t.relocateFile(t.path(name), t.path(name), work.path(path.Dir(name)), work); err != nil {
				return err
			}
		}
	}
	name, inside := work.name(space.path)
	switch {
	case space.shared:
		if t.gowork = t.root + ".go.work"; inside {
			t.gowork = t.path(name) // beside its vendor folder, if it has one
		}
		if err := os.RemoveAll(t.gowork + ".sum"); err != nil {
			return err
		}
		if err := copyFile(t.gowork+".sum", space.path+".sum"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return t.relocateFile(t.gowork, space.path, filepath.Dir(space.path), work)
	case inside && slices.Contains(t.files, name):
		t.gowork = t.path(name)
	default:
		t.gowork = t.ownWorkspace(prefix)
	}
	return nil
}

// ownWorkspace looks for go.work as the go command does, but only within t.
func (t *tree) ownWorkspace(dir string) string {
	for os.Getenv("GOWORK") != "off" {
		if name := path.Join(dir, "go.work"); slices.Contains(t.files, name) {
			return t.path(name)
		}
		if dir == "." {
			break
		}
		dir = path.Dir(dir)
	}
	return "off"
}

// relocateFile rewrites a go.mod or go.work file whose paths start from dir.
func (t *tree) relocateFile(to, from, dir string, work *tree) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return nil // a mixed tree lists files that it leaves out
	}
	// The lax parser keeps the lines that it does not know, such as "use".
	file, err := modfile.ParseLax(from, text, nil)
	if err != nil {
		return nil // test data, or else the go command will say what is wrong
	}
	if _, err := os.Stat(filepath.Join(filepath.Dir(to), "vendor", "modules.txt")); err == nil && to == from {
		return nil // the paths must match those in modules.txt, and are not followed
	}

	move := func(verb string, line *modfile.Line) {
		last := &line.Token[len(line.Token)-1]
		target := unquote(*last)
		if verb != "use" && (verb != "replace" || !modfile.IsDirectoryPath(target)) {
			return
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		if name, inside := work.name(resolve(target)); inside {
			target = t.path(name)
		}
		// An unchanged path stays as it is, to match any modules.txt.
		if filepath.Join(filepath.Dir(to), unquote(*last)) != target {
			*last = modfile.AutoQuote(target)
		}
		if _, err := os.Stat(filepath.Join(target, "go.mod")); err != nil && verb == "use" {
			line.Token = nil // a module that the change adds
		}
	}
	for _, statement := range file.Syntax.Stmt {
		switch s := statement.(type) {
		case *modfile.Line:
			move(s.Token[0], s)
		case *modfile.LineBlock:
			for _, line := range s.Line {
				move(s.Token[0], line)
			}
		}
	}
	file.Syntax.Cleanup()
	// Removing it first keeps a write from following a link out of the copy.
	return errors.Join(os.RemoveAll(to), os.WriteFile(to, modfile.Format(file.Syntax), 0o600))
}

func unquote(text string) string {
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	return text
}

// resolve follows symbolic links, if path exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
