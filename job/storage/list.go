package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/codec"
	"github.com/onesort/onesort/internal/filelist"
)

// Find expands files, folders, globs, URLs and "-" in order. No arguments stand
// for "-". The files of one folder or glob come in byte order of their paths.
// Find refuses an output that an input folder or glob would pick up next time.
func (m Mounts) Find(ctx context.Context, args []string, opts ListOptions) (*Listing, error) {
	if len(args) == 0 {
		args = []string{"-"}
	}
	targets, err := m.locateTargets(ctx, opts)
	if err != nil {
		return nil, err
	}
	l := lister{Listing: &Listing{}, ctx: ctx, targets: targets}
	l.entries.Memory = cmp.Or(opts.Memory, 1<<20)
	l.entries.Spill = engines.SpillOptions{Dir: opts.TempDir, Create: m.CreateTemp}
	for _, arg := range args {
		if arg == "-" {
			err = l.addStdin(cmp.Or[io.Reader](opts.Stdin, os.Stdin))
		} else {
			err = l.addArgument(m, arg)
		}
		if err != nil {
			l.Close()
			return nil, err
		}
	}
	return l.Listing, nil
}

// A lister fills a Listing.
type lister struct {
	*Listing
	ctx     context.Context
	targets targets
	found   func(filelist.Entry) error // takes the files of the current argument
	roots   int                        // files and folders that arguments have named or matched
}

func (l *lister) addStdin(stdin io.Reader) error {
	if l.stdin.Name != "" {
		return errors.New(`standard input ("-") can be read only once`)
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
			in = Input{Name: in.Name, Size: info.Size() - offset, start: offset, modified: info.ModTime().UnixNano()}
			in.open = func() (File, error) { return borrow(f, offset), nil }
		}
	}
	l.stdin, l.stdin.decoders = in, &l.decoders
	return l.append(filelist.Entry{Mount: stdinMount})
}

func (l *lister) addArgument(m Mounts, arg string) error {
	p, err := m.locate(l.ctx, arg)
	if err != nil {
		return named(arg, err)
	}
	if n := len(l.mounts); n == 0 || l.mounts[n-1].origin != p.origin {
		l.mounts = append(l.mounts, p)
	}
	info, err := p.disk.Stat(p.path)
	switch {
	case err != nil && !isGlob(p.path, err):
		return named(arg, err)
	case err == nil && !info.IsDir():
		l.found = l.append
		return l.addFile(p, info)
	}
	return l.entries.Sort(l.ctx, func(found func(filelist.Entry) error) error {
		if l.found = found; err != nil {
			return l.addGlob(p)
		}
		return l.addRoot(p, info)
	}, l.append)
}

func (l *lister) addRoot(p place, info fs.FileInfo) error {
	l.roots++
	if info.IsDir() {
		if err := l.targets.checkReach(p, p, "**"); err != nil {
			return err
		}
	}
	return l.add(p, info, nil)
}

// add takes a file, or a folder that lies in the folders above.
func (l *lister) add(p place, info fs.FileInfo, above []fs.FileInfo) error {
	if !info.IsDir() {
		return l.addFile(p, info)
	}
	if slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }) {
		return named(p.String(), errors.New("a symbolic link leads back to a folder that holds it"))
	}
	above = append(above, info)
	return l.eachVisible(p, func(child place, entry fs.DirEntry) error {
		info, err := l.follow(child, entry)
		if err := cmp.Or(err, checkNotHive(child, entry)); err != nil {
			return err
		}
		return l.add(child, info, above)
	})
}

// eachVisible calls f for the entries of a folder that are not hidden.
func (l *lister) eachVisible(dir place, f func(place, fs.DirEntry) error) error {
	for entry, err := range dir.disk.ScanDir(dir.path) {
		if err = cmp.Or(context.Cause(l.ctx), named(dir.String(), err)); err == nil && !hidden(entry.Name()) {
			err = f(dir.child(entry.Name()), entry)
		}
		if err != nil {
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
	if _, err := codec.ForName(name); err != nil {
		return named(name, err)
	}
	if err := l.checkFile(name, info); err != nil {
		return err
	}
	e := filelist.Entry{Path: p.path, Mount: int64(len(l.mounts) - 1), Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if !info.Mode().IsRegular() {
		e.Size = -1
	}
	return l.found(e)
}

// hidden reports whether Hadoop would pass over a name, such as _SUCCESS.
func hidden(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}
