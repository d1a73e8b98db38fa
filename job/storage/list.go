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

// ListOptions say what else the job that lists its inputs will use.
type ListOptions struct {
	Stdin io.Reader // nil for os.Stdin

	// Result is the path of the job's result, which may replace an input. A
	// folder's ends in a slash. If Result is empty, the result goes to Stdout.
	Result string
	Stdout io.Writer // nil if the job writes no result
	// BadRows is the path of a second output, which may not replace an input.
	BadRows string

	// Memory is for the list itself. A longer list is kept in TempDir.
	Memory  int64
	TempDir string
}

// A Listing is a job's inputs, in order. It must be closed.
type Listing struct {
	Stored     int64  // bytes in all inputs; -1 if one is a stream
	Compressed bool   // some input is compressed
	Replaced   string // an input that the result will replace; empty if there is none

	inputs []Input
}

// Len returns the number of inputs.
func (l *Listing) Len() int { return len(l.inputs) }

// At returns input i. It is safe for concurrent use, and fastest in order.
func (l *Listing) At(i int) Input { return l.inputs[i] }

// Close releases the list. Inputs that At has returned can still be opened.
func (l *Listing) Close() {}

// List is Find for a few inputs. The outputs are the Result and BadRows.
func (m Mounts) List(ctx context.Context, args []string, stdin io.Reader, outputs ...string) ([]Input, error) {
	outputs = append(outputs, "", "")
	l, err := m.Find(ctx, args, ListOptions{Stdin: stdin, Result: outputs[0], BadRows: outputs[1]})
	if err != nil {
		return nil, err
	}
	return l.inputs, nil
}

// Find expands files, folders, globs, URLs and "-" in order. No arguments stand
// for "-". The files of one folder or glob come in byte order of their paths.
// Find refuses an output that an input folder or glob would pick up next time.
func (m Mounts) Find(ctx context.Context, args []string, opts ListOptions) (*Listing, error) {
	stdin, outputs := opts.Stdin, []string{opts.Result, opts.BadRows}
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
	list := &Listing{inputs: l.inputs, Replaced: l.replaced}
	for _, in := range l.inputs {
		list.Compressed = list.Compressed || in.Compressed
		if list.Stored += in.Size; in.Size < 0 || list.Stored-in.Size < 0 {
			list.Stored = -1
		}
	}
	return list, nil
}

type lister struct {
	replaced string
	ctx      context.Context
	targets  targets
	inputs   []Input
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
		if err := l.checkFile(in.Name, info); err != nil {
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
	if err := l.checkFile(name, info); err != nil {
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
