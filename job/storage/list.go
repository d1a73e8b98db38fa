package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// List expands files, folders, globs, URLs and "-" in order. No arguments stand
// for "-", and a nil stdin for os.Stdin. The files of one folder or glob come
// in byte order of their paths.
//
// The outputs are what the job will write: first its result, which may replace
// an input, then any others, which may not. A folder's name ends in a slash,
// and empty names are ignored. List refuses an output that an input folder or
// glob would pick up the next time.
func (m Mounts) List(ctx context.Context, args []string, stdin io.Reader, outputs ...string) ([]Input, error) {
	if len(args) == 0 {
		args = []string{"-"}
	}
	targets, err := m.locateTargets(ctx, outputs)
	if err != nil {
		return nil, err
	}
	l := lister{ctx: ctx, targets: targets}
	for i, arg := range args {
		switch {
		case arg != "-":
			err = l.addArgument(m, arg)
		case slices.Contains(args[:i], "-"):
			err = errors.New(`standard input ("-") can be read only once`)
		default:
			err = l.addStdin(stdin)
		}
		if err != nil {
			return nil, err
		}
	}
	return l.inputs, nil
}

type lister struct {
	ctx     context.Context
	targets targets
	inputs  []Input
}

func (l *lister) addStdin(stdin io.Reader) error {
	if stdin == nil {
		stdin = os.Stdin
	}
	in := Input{Name: "stdin", Size: -1, stream: stdin}
	if f, ok := stdin.(*os.File); ok {
		info, err := f.Stat()
		if err != nil {
			return named(in.Name, err)
		}
		if err := l.targets.checkFile(in.Name, info); err != nil {
			return err
		}
		// Files that the kernel makes up as they are read claim to be empty.
		if offset, err := f.Seek(0, io.SeekCurrent); err == nil && info.Mode().IsRegular() && offset < info.Size() {
			in = Input{Name: in.Name, Size: info.Size() - offset, start: offset}
			in.open = func() (File, error) { return borrow(f, offset), nil }
		}
	}
	l.inputs = append(l.inputs, in)
	return nil
}

func (l *lister) addArgument(m Mounts, arg string) error {
	p, err := m.locate(l.ctx, arg)
	if err != nil {
		return named(arg, err)
	}
	first := len(l.inputs)
	info, err := p.disk.Stat(p.path)
	switch {
	case err == nil:
		err = l.addRoot(p, info)
	case isGlob(p.path, err):
		err = l.addGlob(p)
	default:
		err = named(arg, err)
	}
	if err != nil {
		return err
	}

	// A glob can reach one file by several of its branches.
	added := l.inputs[first:]
	slices.SortFunc(added, func(a, b Input) int { return strings.Compare(a.Name, b.Name) })
	added = slices.CompactFunc(added, func(a, b Input) bool { return a.Name == b.Name })
	l.inputs = l.inputs[:first+len(added)]
	return nil
}

func (l *lister) addRoot(p place, info fs.FileInfo) error {
	if info.IsDir() {
		if err := l.targets.checkReach(p, p, "**"); err != nil {
			return err
		}
	}
	return l.add(p, info, nil)
}

// add takes a file, or a folder that lies in the folders above.
func (l *lister) add(p place, info fs.FileInfo, above []fs.FileInfo) error {
	if err := context.Cause(l.ctx); err != nil {
		return err
	}
	if !info.IsDir() {
		return l.addFile(p, info)
	}
	if slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }) {
		return named(p.String(), errors.New("a symbolic link leads back to a folder that holds it"))
	}
	entries, err := p.disk.ReadDir(p.path)
	if err != nil {
		return named(p.String(), err)
	}
	above = append(above, info)
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		child := p.at(join(p.path, entry.Name()))
		info, err := l.follow(child, entry)
		if err != nil {
			return err
		}
		if err := l.add(child, info, above); err != nil {
			return err
		}
	}
	return nil
}

// follow describes a folder's entry or, for a symbolic link, what it leads to,
// which may be an output that lies elsewhere.
func (l *lister) follow(p place, entry fs.DirEntry) (fs.FileInfo, error) {
	if entry.Type()&fs.ModeSymlink == 0 {
		info, err := entry.Info()
		return info, named(p.String(), err)
	}
	if err := l.targets.checkReach(p, p, "**"); err != nil {
		return nil, err
	}
	info, err := p.disk.Stat(p.path)
	return info, named(p.String(), err)
}

func (l *lister) addFile(p place, info fs.FileInfo) error {
	name := p.String()
	format, err := formatOf(name)
	if err != nil {
		return named(name, err)
	}
	if err := l.targets.checkFile(name, info); err != nil {
		return err
	}
	in := Input{Name: name, Size: info.Size(), Compressed: format != plain, format: format}
	in.open = func() (File, error) { return p.disk.Open(p.path) }
	if !info.Mode().IsRegular() {
		in.Size = -1
	}
	l.inputs = append(l.inputs, in)
	return nil
}

// hidden reports whether Hadoop would pass over a name, such as _SUCCESS.
func hidden(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}
