// Package storage finds, opens and safely replaces a job's files.
//
// [Mounts.Find] turns arguments into inputs, which decompress and decode as
// they are read. [Mounts.Create] and [Mounts.CreateDir] make outputs that
// appear whole or not at all. All of it stands on [FS], which the local disk
// and HDFS implement.
package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/codec"
	"github.com/onesort/onesort/internal/tempfile"
)

// These errors have a remedy among the options of a job.
var (
	ErrIsFolder = errors.New("is a folder")    // where a file is to be written
	ErrExists   = errors.New("already exists") // where a folder is to be written
	ErrNoSpace  = errors.New("not enough space")
	ErrWindow   = codec.ErrWindow // in a zstd input, for its Memory
)

// Mounts finds the file system for a path or URL. Its zero value knows the
// local one.
type Mounts struct {
	Local FS // nil for the operating system's

	// Schemes connect to the file system of a URL, by lower-case scheme. A
	// function is called for every URL, and should share its connections.
	// The FS must still be able to rename and remove files after ctx has
	// ended, as that is when a canceled job cleans up.
	Schemes map[string]func(ctx context.Context, u *url.URL) (FS, error)
}

// CreateTemp makes a spill file in dir, or in the default folder if dir is empty.
func (m Mounts) CreateTemp(dir string) (engines.TempFile, error) {
	return m.local().CreateTemp(dir)
}

// CheckSpace refuses need bytes that cannot fit in the local folder
// dir, or in the default folder for spill files if dir is empty.
func (m Mounts) CheckSpace(dir string, need int64) error {
	if dir == "" {
		dir = tempfile.DefaultDir()
	}
	return named(dir, checkSpace(m.local(), dir, need))
}

func checkSpace(disk Disk, dir string, need int64) error {
	if need <= 0 {
		return nil
	}
	free, err := disk.FreeSpace(dir)
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return nil
	case err != nil:
		return err
	case free < need:
		return fmt.Errorf("%w: about %s is needed, and %s is free", ErrNoSpace,
			humanize.IBytes(uint64(need)), humanize.IBytes(uint64(free)))
	}
	return nil
}

func (m Mounts) local() Disk {
	if m.Local == nil {
		return OS{}
	}
	return asDisk(m.Local)
}

// A place is a path on a file system.
type place struct {
	disk   Disk
	origin string // the scheme and host of a URL; empty for a local path
	path   string
}

func (p place) String() string { return p.origin + p.path }

func (p place) at(path string) place { return place{p.disk, p.origin, path} }

func (p place) child(name string) place { return p.at(join(p.path, name)) }

// locate takes a URL's path as it stands, like Hadoop: in it, ? is a wildcard
// and % is an ordinary character.
func (m Mounts) locate(ctx context.Context, arg string) (place, error) {
	scheme, rest, found := strings.Cut(arg, ":")
	scheme = strings.ToLower(scheme)
	connect := m.Schemes[scheme]
	known := connect != nil || scheme == "file"
	isURL := found && len(scheme) > 1 && !strings.ContainsAny(scheme, `/\`) &&
		(strings.HasPrefix(rest, "//") || known && strings.HasPrefix(rest, "/"))
	if !isURL {
		return place{disk: m.local(), path: filepath.ToSlash(arg)}, nil
	}
	if !known {
		return place{}, fmt.Errorf("%s:// URLs are not supported", scheme)
	}

	host, path := "", rest
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		host, path, _ = strings.Cut(after, "/")
		path = "/" + path
	}
	if connect == nil {
		return m.locateFileURL(host, path)
	}
	origin := scheme + "://" + host
	u, err := url.Parse(origin)
	if err != nil {
		return place{}, err
	}
	u.Path = path
	fsys, err := connect(ctx, u)
	if err != nil {
		return place{}, err
	}
	return place{asDisk(fsys), origin, path}, nil
}

func (m Mounts) locateFileURL(host, path string) (place, error) {
	if host != "" && host != "localhost" {
		return place{}, errors.New("a file URL takes three slashes, as in file:///data/visits")
	}
	if filepath.VolumeName(path[1:]) != "" { // as in file:///C:/data
		path = path[1:]
	}
	return place{disk: m.local(), path: path}, nil
}

// join, unlike path.Join, leaves ".." alone: after a symbolic link it does not
// undo the name before it.
func join(dir, name string) string {
	if dir == "." {
		return name
	}
	if name == "." {
		return dir
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// parent returns the folder of a resolved path.
func parent(path string) string { return filepath.ToSlash(filepath.Dir(path)) }

// named puts the name that the user knows on err, in place of any that the
// system gave it, which may be that of a staging file.
func named(name string, err error) error {
	switch e := err.(type) { //nolint:errorlint // a wrapped error has more to say
	case nil:
		return nil
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return fmt.Errorf("%s: %w", cmp.Or(name, `""`), err)
}
