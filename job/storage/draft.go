package storage

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"math/rand/v2"
	"path"
	"strings"
)

// An output is staged beside its target, so that one rename can put it in
// place. A staged file has no name where the system allows that. Otherwise it
// has, like a staged folder, a dot name that is made from the target's and a
// random number, and which the next run for that target reclaims.
//
// That run cannot tell whether the earlier one is dead. So it renames what it
// finds before deleting it: a live run then fails to commit, rather than
// commit something half deleted.

// aside returns a hidden name beside the target. It holds a hash of the
// target's name, which may itself be as long as a name can be.
func (t target) aside(suffix string) string {
	hash := fnv.New64a()
	hash.Write([]byte(path.Base(t.path)))
	return join(parent(t.path), fmt.Sprintf(".onesort-%016x-%s", hash.Sum64(), suffix))
}

const stagingSuffix = "staged-"

func (t target) newStagingName() string {
	return t.aside(fmt.Sprintf("%s%016x", stagingSuffix, rand.Uint64()))
}

// reclaim deletes what killed runs left beside the target. Failing to is no
// reason to fail the job.
func (t target) reclaim() {
	dir := parent(t.path)
	prefix := path.Base(t.aside(stagingSuffix))
	for entry, err := range t.disk.ScanDir(dir) {
		if err == nil && strings.HasPrefix(entry.Name(), prefix) {
			t.discard(join(dir, entry.Name()))
		}
	}
}

// discard deletes a file or folder that another run may be using.
func (t target) discard(name string) {
	if mine := t.newStagingName(); t.disk.Rename(name, mine) == nil {
		t.removeStaged(mine)
	}
}

// removeStaged deletes a file, or a folder of parts. It reads no folder through
// a symbolic link, because the link itself is removed first.
func (t target) removeStaged(name string) {
	if err := t.disk.Remove(name); err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	for entry, err := range t.disk.ScanDir(name) {
		if err == nil && isResultFile(entry) {
			_ = t.disk.Remove(join(name, entry.Name()))
		}
	}
	_ = t.disk.Remove(name)
}

// A draft is a staged file.
type draft struct {
	fileSink
	target  target
	unnamed UnnamedFile // the same file, if it was made without a name
	staged  string      // its name, if it has one
}

func newDraft(t target) (*draft, error) {
	d := &draft{target: t}
	var err error
	d.unnamed, err = t.disk.CreateUnnamed(parent(t.path), t.old)
	d.NewFile = d.unnamed
	if errors.Is(err, errors.ErrUnsupported) {
		t.reclaim()
		d.unnamed, d.staged = nil, t.newStagingName()
		d.NewFile, err = t.disk.Create(d.staged, t.old)
	}
	return d, err
}

func (d *draft) commit(ctx context.Context) error {
	if err := d.Sync(); err != nil {
		return err
	}
	if d.unnamed != nil {
		if err := d.link(); err != nil {
			return err
		}
	}
	if err := d.close(); err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if err := d.target.disk.Rename(d.staged, d.target.path); err != nil {
		return err
	}
	d.staged = ""
	return d.target.syncParent()
}

// link names the file for the moment before the rename, as a link cannot
// replace anything. Only a name that is taken calls for a search of the folder.
func (d *draft) link() error {
	name := d.target.aside(stagingSuffix)
	err := d.unnamed.Link(name)
	if errors.Is(err, fs.ErrExist) {
		d.target.reclaim()
		name = d.target.newStagingName()
		err = d.unnamed.Link(name)
	}
	if err == nil {
		d.staged = name
	}
	return err
}

func (d *draft) abort(stopped <-chan struct{}) {
	d.fileSink.abort(stopped)
	if d.staged != "" {
		d.target.removeStaged(d.staged)
	}
}
