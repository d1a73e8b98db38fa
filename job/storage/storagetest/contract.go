package storagetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"testing/iotest"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/job/storage"
)

// TestFS checks that fsys keeps the promises of [storage.FS], and returns an
// error that lists those it breaks. It works in dir, which must be an empty
// folder, and leaves files there. Typical use in a test is:
//
//	if err := storagetest.TestFS(myFS, "/scratch"); err != nil {
//		t.Fatal(err)
//	}
func TestFS(fsys storage.FS, dir string) error {
	var failures []error
	for i, promise := range []struct {
		name  string
		check func(folder) error
	}{
		{"missing files", folder.checkMissing},
		{"reading", folder.checkReading},
		{"listing", folder.checkListing},
		{"creating", folder.checkCreating},
		{"renaming", folder.checkRenaming},
		{"removing", folder.checkRemoving},
	} {
		f := folder{fsys, path.Join(dir, fmt.Sprint(i))}
		err := errors.Join(fsys.Mkdir(f.dir, nil), f.write("file", []byte("text")), fsys.Mkdir(f.path("folder"), nil))
		if err == nil {
			err = promise.check(f)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", promise.name, err))
		}
	}
	return errors.Join(failures...)
}

// A folder is where one check works. It starts with "file" and an empty "folder".
type folder struct {
	storage.FS
	dir string
}

func (f folder) path(name string) string { return path.Join(f.dir, name) }

func (f folder) write(name string, content []byte) error {
	file, err := f.Create(f.path(name), nil)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

// holds reads a file in every way that a job does.
func (f folder) holds(name string, want []byte) error {
	file, err := f.Open(f.path(name))
	if err != nil {
		return err
	}
	defer file.Close()
	var readers errgroup.Group
	for i := range 4 {
		readers.Go(func() error {
			from := len(want) * i / 4
			got := make([]byte, len(want)-from+1)
			n, err := file.ReadAt(got, int64(from))
			return expect(errors.Is(err, io.EOF) && bytes.Equal(got[:n], want[from:]),
				"ReadAt(%s) from %d to past the end gives %d bytes and %v, not the rest and io.EOF", name, from, n, err)
		})
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	got, err := io.ReadAll(iotest.HalfReader(file))
	return errors.Join(err, expect(bytes.Equal(got, want), "Read(%s) after ReadAt gives other bytes than were written", name))
}

func (f folder) missing(name string) error {
	_, err := f.Stat(f.path(name))
	return wantError(err, fs.ErrNotExist, "Stat("+name+")")
}

func expect(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func wantError(got, want error, call string) error {
	return expect(errors.Is(got, want), "%s gives the error %v, not %v", call, got, want)
}

func (f folder) checkMissing() error {
	name := f.path("missing")
	_, openErr := f.Open(name)
	_, listErr := f.ReadDir(name)
	return errors.Join(
		f.missing("missing"),
		wantError(openErr, fs.ErrNotExist, "Open"),
		wantError(listErr, fs.ErrNotExist, "ReadDir"),
		wantError(f.Remove(name), fs.ErrNotExist, "Remove"),
		wantError(f.Rename(name, f.path("file")), fs.ErrNotExist, "Rename"),
		f.holds("file", []byte("text")))
}

func (f folder) checkReading() error {
	large := make([]byte, 1<<20+17)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large) // never fails
	if err := errors.Join(f.write("empty", nil), f.write("large", large)); err != nil {
		return err
	}
	return errors.Join(f.holds("empty", nil), f.holds("large", large))
}

// checkListing wants one description of a file from all three sources, as a
// job takes any difference for a change to its input.
func (f folder) checkListing() error {
	const odd = "a b%20#[点].tsv"
	if err := errors.Join(f.write(odd, []byte("1")), f.write(".hidden", nil)); err != nil {
		return err
	}
	entries, err := f.ReadDir(f.dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
		err = errors.Join(err, f.checkEntry(entry))
	}
	slices.Sort(names)
	return errors.Join(err, expect(slices.Equal(names, []string{".hidden", odd, "file", "folder"}), "ReadDir lists %q", names))
}

func (f folder) checkEntry(entry fs.DirEntry) error {
	name := entry.Name()
	info, err := f.Stat(f.path(name))
	if err != nil {
		return err
	}
	if name == "folder" {
		return expect(entry.IsDir() && info.IsDir(), "a folder is not described as one")
	}
	file, err := f.Open(f.path(name))
	if err != nil {
		return err
	}
	listed, listErr := entry.Info()
	opened, openErr := file.Stat()
	if err := errors.Join(listErr, openErr, file.Close()); err != nil {
		return err
	}
	differs := func(other fs.FileInfo) bool {
		return other.Name() != name || !other.Mode().IsRegular() || other.Size() != info.Size() || !other.ModTime().Equal(info.ModTime())
	}
	return expect(entry.Type().IsRegular() && !slices.ContainsFunc([]fs.FileInfo{info, listed, opened}, differs),
		"Stat, ReadDir and the open file do not agree on the name, type, size and time of %q", name)
}

func (f folder) checkCreating() error {
	return errors.Join(
		wantError(f.write("file", nil), fs.ErrExist, "Create of a file that exists"),
		wantError(f.Mkdir(f.path("folder"), nil), fs.ErrExist, "Mkdir of a folder that exists"),
		wantError(f.write("missing/file", nil), fs.ErrNotExist, "Create in a missing folder"),
		wantError(f.Mkdir(f.path("missing/folder"), nil), fs.ErrNotExist, "Mkdir in a missing folder"),
		f.holds("file", []byte("text")))
}

func (f folder) checkRenaming() error {
	return errors.Join(
		f.write("new", []byte("new")),
		f.Rename(f.path("new"), f.path("file")),
		f.missing("new"),
		f.Rename(f.path("file"), f.path("folder/file")),
		f.Rename(f.path("folder"), f.path("moved")),
		f.missing("folder"),
		f.holds("moved/file", []byte("new")))
}

func (f folder) checkRemoving() error {
	return errors.Join(
		f.Rename(f.path("file"), f.path("folder/file")),
		expect(f.Remove(f.path("folder")) != nil, "Remove deletes a folder that is not empty"),
		f.Remove(f.path("folder/file")),
		f.Remove(f.path("folder")),
		f.missing("folder"))
}
