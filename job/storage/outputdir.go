package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/codec"
	"github.com/onesort/onesort/internal/stream"
)

const (
	partPrefix  = "part-r-"
	successName = "_SUCCESS"
)

func partName(i int) string { return fmt.Sprintf("%s%05d", partPrefix, i) }

// isResultFile reports whether a job, ours or Hadoop's, would have written entry.
func isResultFile(entry fs.DirEntry) bool {
	name := entry.Name()
	if strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".crc") { // Hadoop's local checksums
		name = strings.TrimSuffix(name[1:], ".crc")
	}
	format, _ := codec.ForName(name)
	number, isPart := strings.CutPrefix(strings.TrimSuffix(name, string(format)), partPrefix)
	isPart = isPart && len(number) >= 5 && isDigits(number)
	return entry.Type().IsRegular() && (isPart || name == successName)
}

// An OutputDir is a folder of part files being written, one at a time and by
// one goroutine at a time. It must be committed or aborted.
type OutputDir struct {
	ctx       context.Context
	target    target
	overwrite bool
	buffers   *stream.Buffers

	parents []string // folders made to hold it, outermost first
	staged  string
	open    *Output // the part being written
	err     error   // the first failure, or stream.ErrFinished
}

// CreateDir starts a folder that appears at path, whole, on Commit. Like Hadoop
// it makes missing parents, and refuses a path that exists, unless overwrite is
// set and the folder holds nothing but an earlier result.
func (m Mounts) CreateDir(ctx context.Context, path string, overwrite bool, opts WriteOptions) (*OutputDir, error) {
	t, err := m.locateTarget(ctx, path)
	if err != nil {
		return nil, named(path, err)
	}
	t.compression = opts.Compression
	d := &OutputDir{ctx: ctx, target: t, overwrite: overwrite}
	if err := d.stage(opts); err != nil {
		d.Abort()
		return nil, named(path, err)
	}
	return d, nil
}

func (d *OutputDir) stage(opts WriteOptions) (err error) {
	t := d.target
	if d.buffers, err = stream.NewBuffers(codec.Format(opts.Compression), opts.Memory, opts.Workers); err != nil {
		return err
	}
	if err := d.recoverEarlier(); err != nil {
		return err
	}
	old, err := d.checkReplaceable()
	if err != nil {
		return err
	}
	if err := d.makeParent(parent(t.path)); err != nil {
		return err
	}
	t.reclaim()
	if err := opts.checkSpace(t); err != nil {
		return err
	}
	d.staged = t.newStagingName()
	return t.disk.Mkdir(d.staged, old)
}

// checkReplaceable returns the folder that the output will replace, or nil.
func (d *OutputDir) checkReplaceable() (fs.FileInfo, error) {
	t := d.target
	old, err := statIfExists(t.disk, t.path)
	switch {
	case err != nil || old == nil:
		return nil, err
	case !old.IsDir():
		return nil, errors.New("already exists, and is not a folder")
	}
	if err := t.disk.CheckReplace(t.path); err != nil {
		return nil, err
	}
	if !d.overwrite {
		return nil, ErrExists
	}
	for entry, err := range t.disk.ScanDir(t.path) {
		if err != nil {
			return nil, err
		}
		if !isResultFile(entry) {
			return nil, fmt.Errorf("will not be overwritten: it holds %q, which is no part of a result", entry.Name())
		}
		if err := t.disk.CheckReplace(join(t.path, entry.Name())); err != nil {
			return nil, named(entry.Name(), err)
		}
	}
	return old, nil
}

func (d *OutputDir) makeParent(dir string) error {
	disk := d.target.disk
	if info, err := statIfExists(disk, dir); err != nil || info != nil || dir == parent(dir) {
		return err
	}
	if err := d.makeParent(parent(dir)); err != nil {
		return err
	}
	err := disk.Mkdir(dir, nil)
	if errors.Is(err, fs.ErrExist) { // another job has just made it
		return nil
	}
	if err != nil {
		return err
	}
	d.parents = append(d.parents, dir)
	return disk.SyncDir(parent(dir))
}

// Part starts part file i, which must be closed before the next is started.
func (d *OutputDir) Part(i int) (io.WriteCloser, error) {
	return d.create(partName(i)+d.target.compression, d.buffers)
}

// Adopt moves a finished file in as part i. Its path, without scheme or host,
// is on the folder's own file system.
func (d *OutputDir) Adopt(i int, path string) error {
	if d.err == nil {
		name := partName(i) + d.target.compression
		d.err = named(join(d.target.name, name), d.target.disk.Rename(path, join(d.staged, name)))
	}
	return d.err
}

func (d *OutputDir) create(name string, buffers *stream.Buffers) (io.WriteCloser, error) {
	if d.err == nil && d.open != nil {
		d.err = named(d.open.name, errors.New("was not closed"))
	}
	if d.err != nil {
		return nil, d.err
	}
	shown := join(d.target.name, name)
	file, err := d.target.disk.Create(join(d.staged, name), nil)
	if err != nil {
		d.err = named(shown, err)
		return nil, d.err
	}
	d.open = newOutput(d.ctx, shown, &fileSink{NewFile: file}, buffers)
	return part{d.open, d}, nil
}

type part struct {
	io.Writer
	dir *OutputDir
}

func (p part) Close() error {
	d := p.dir
	if d.open == p.Writer {
		d.err = cmp.Or(d.open.Commit(), d.err)
		d.open = nil
	}
	return d.err
}

// Commit adds _SUCCESS and puts the folder in place. If it fails, the output is
// aborted.
func (d *OutputDir) Commit() error {
	defer d.Abort()
	success, err := d.create(successName, stream.SmallBuffers())
	if err != nil {
		return err
	}
	if err := success.Close(); err != nil {
		return err
	}
	if err := d.publish(); err != nil {
		return named(d.target.name, err)
	}
	d.parents = nil
	return named(d.target.name, d.target.syncParent())
}

// publish leaves at d.staged either nothing or the earlier result.
func (d *OutputDir) publish() error {
	t := d.target
	if err := t.disk.SyncDir(d.staged); err != nil {
		return err
	}
	old, err := d.checkReplaceable() // much time may have passed
	if err != nil {
		return err
	}
	if err := context.Cause(d.ctx); err != nil {
		return err
	}
	if old == nil {
		return t.disk.Rename(d.staged, t.path)
	}
	if err := t.disk.Exchange(d.staged, t.path); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}

	earlier := t.aside(earlierSuffix)
	if err := t.disk.Rename(t.path, earlier); err != nil {
		return err
	}
	if err := t.disk.Rename(d.staged, t.path); err != nil {
		_ = t.disk.Rename(earlier, t.path) // or else the next run will
		return err
	}
	t.discard(earlier)
	return nil
}

// earlierSuffix marks an earlier result during a swap that takes two renames.
const earlierSuffix = "earlier"

// recoverEarlier undoes or completes a swap during which a run was killed.
func (d *OutputDir) recoverEarlier() error {
	t := d.target
	earlier := t.aside(earlierSuffix)
	if info, err := statIfExists(t.disk, earlier); err != nil || info == nil {
		return err
	}
	if t.old == nil {
		return t.disk.Rename(earlier, t.path)
	}
	t.discard(earlier)
	return nil
}

// Abort discards the folder. After Commit it does nothing.
func (d *OutputDir) Abort() {
	if d.open != nil {
		d.open.Abort()
	}
	if d.staged != "" {
		d.target.removeStaged(d.staged)
	}
	for _, dir := range slices.Backward(d.parents) {
		_ = d.target.disk.Remove(dir)
	}
	d.open, d.staged, d.parents, d.err = nil, "", nil, named(d.target.name, stream.ErrFinished)
}
