//go:build ignore

package hadoop

import (
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"net/url"
	"path"
	"strings"

	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

const (
	cutsFile  = "cuts"   // which every map reads
	resultDir = "result" // Hadoop's output folder
	faultsDir = "faults" // where tasks say what is wrong with the data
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
	origin, output, _ := splitURL(j.OutputDir)
	u, err := url.Parse(origin)
	if err != nil {
		return nil, err
	}
	fsys, err := j.Storage.Schemes[u.Scheme](ctx, u)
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
	if err := fsys.Mkdir(path.Join(w.path, faultsDir), nil); err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

func (w *workDir) url(name string) string { return w.origin + path.Join(w.path, name) }

func (w *workDir) remove() { removeAll(w.fsys, w.path) }

func writeFile(ctx context.Context, mounts storage.Mounts, url string, data []byte) error {
	out, err := mounts.Create(ctx, url, storage.WriteOptions{})
	if err != nil {
		return err
	}
	defer out.Abort()
	if _, err := out.Write(data); err != nil {
		return err
	}
	return out.Commit()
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
