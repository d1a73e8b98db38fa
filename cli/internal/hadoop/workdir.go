package hadoop

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/internal/tasks"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

const (
	mapsDir     = "maps"     // Hadoop's input folder
	resultDir   = "result"   // Hadoop's output folder
	failuresDir = "failures" // where tasks say why they failed
)

// A workDir is a hidden folder beside the output, in which Hadoop's result
// waits until it has been checked.
type workDir struct {
	fsys   storage.FS
	origin string
	path   string
}

// newWorkDir also removes those that killed launchers left for the same output.
func newWorkDir(ctx context.Context, j job.Job) (*workDir, error) {
	origin, _, _ := splitURL(j.OutputDir)
	fsys, output, err := locate(ctx, j.Storage, j.OutputDir)
	if err != nil {
		return nil, err
	}

	parent, base := path.Split(output)
	prefix := fmt.Sprintf(".onesort-cluster-%08x-", crc32.ChecksumIEEE([]byte(base)))
	siblings, _ := fsys.ReadDir(parent)
	for _, sibling := range siblings {
		if strings.HasPrefix(sibling.Name(), prefix) {
			removeAll(fsys, parent+sibling.Name())
		}
	}

	w := &workDir{fsys, origin, fmt.Sprintf("%s%s%016x", parent, prefix, rand.Uint64())}
	earlier, _ := fsys.Stat(output) // if it is private, so is this
	if err := fsys.Mkdir(w.path, earlier); err != nil {
		return nil, err
	}
	if err := errors.Join(fsys.Mkdir(path.Join(w.path, mapsDir), nil), fsys.Mkdir(path.Join(w.path, failuresDir), nil)); err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

func (w *workDir) url(name string) string { return w.origin + path.Join(w.path, name) }

func (w *workDir) remove() { removeAll(w.fsys, w.path) }

// A placer is a file system that can put a file on the nodes that hold another.
type placer interface {
	CreateNear(name, other string, from, to int64) (storage.NewFile, error)
}

// writeMapInputs writes one file for each map task, which holds only its number.
// Hadoop runs a task near its input, so each is put near the task's true input.
func (w *workDir) writeMapInputs(plan tasks.Plan) error {
	var group errgroup.Group
	group.SetLimit(16)
	for task := range plan.Maps() {
		group.Go(func() (err error) {
			var file storage.NewFile
			name := path.Join(w.path, mapsDir, fmt.Sprintf("%09d", task))
			input, from, to := plan.Input(task)
			origin, other, _ := splitURL(input)
			if fsys, ok := w.fsys.(placer); ok && origin == w.origin {
				file, err = fsys.CreateNear(name, other, from, to)
			} else {
				file, err = w.fsys.Create(name, nil)
			}
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(file, task)
			return errors.Join(err, file.Close())
		})
	}
	return group.Wait()
}

// firstFailure returns the earliest bad row that the tasks have met so far, or
// else the error of an attempt at the same task as the one named. If it finds
// neither, Hadoop's own account will have to do.
func (w *workDir) firstFailure(attempt string) error {
	task := attempt[:strings.LastIndexByte(attempt, '_')+1]
	dir := path.Join(w.path, failuresDir)
	entries, _ := w.fsys.ReadDir(dir)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), badRowFailure) && (task == "" || !strings.Contains(entry.Name(), task)) {
			continue
		}
		if file, err := w.fsys.Open(path.Join(dir, entry.Name())); err == nil {
			message, err := io.ReadAll(file)
			if file.Close(); err == nil {
				return errors.New(string(message))
			}
		}
	}
	return nil
}

// locate returns the file system and the path of an hdfs:// URL.
func locate(ctx context.Context, mounts storage.Mounts, location string) (storage.FS, string, error) {
	origin, name, _ := splitURL(location)
	u, err := url.Parse(origin)
	if err != nil || u.Scheme == "" {
		return nil, "", errors.New("want an hdfs:// URL")
	}
	fsys, err := mounts.Schemes[u.Scheme](ctx, u)
	return fsys, name, err
}

// makeAll makes a folder and its missing parents, which other tasks may be making too.
func makeAll(fsys storage.FS, name string) error {
	err := fsys.Mkdir(name, nil)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeAll(fsys, path.Dir(name)); err == nil {
			err = fsys.Mkdir(name, nil)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// removeAll leaves what it cannot remove to the next run.
func removeAll(fsys storage.FS, name string) {
	if fsys.Remove(name) == nil {
		return
	}
	entries, _ := fsys.ReadDir(name)
	for _, entry := range entries {
		removeAll(fsys, path.Join(name, entry.Name()))
	}
	_ = fsys.Remove(name)
}
