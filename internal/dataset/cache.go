package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/onesort/onesort/gen"
)

// A Cache is a folder of data sets. Each has a folder of its own there, with
// the data and the fingerprint that it had when it was made.
type Cache struct{ Dir string }

const (
	// ownSuffix marks all that the cache makes, so that Clear is safe in a
	// folder that holds other things too.
	ownSuffix = ".onesort-bench"

	fingerprintFile = "fingerprint"
)

// DefaultCache returns the cache in the user's cache folder.
func DefaultCache() (Cache, error) {
	dir, err := os.UserCacheDir()
	return Cache{filepath.Join(dir, "onesort", "bench")}, err
}

// Get returns the path and content of s. It reads a cached copy whole, and
// makes it anew if it is not as it was written.
func (c Cache) Get(ctx context.Context, s Set) (string, Content, error) {
	if err := s.Validate(); err != nil {
		return "", Content{}, err
	}
	name := fmt.Sprintf("%s-%d-seed%d-%s-v%d", s.Shape, s.Rows, s.Seed, cmp.Or(s.Form, "plain"), gen.Version)
	entry := filepath.Join(c.Dir, name+ownSuffix)
	path := filepath.Join(entry, s.FileName())

	if _, err := os.Stat(entry); err == nil {
		if content, ok := intact(ctx, path); ok || ctx.Err() != nil {
			return path, content, ctx.Err()
		}
		if err := os.RemoveAll(entry); err != nil {
			return "", Content{}, err
		}
	}
	content, err := c.make(ctx, s, entry)
	if err != nil {
		if theirs, ok := intact(ctx, path); ok { // another process made it meanwhile
			return path, theirs, nil
		}
	}
	return path, content, err
}

func intact(ctx context.Context, path string) (Content, bool) {
	content, err := Read(ctx, path)
	recorded, _ := os.ReadFile(filepath.Join(filepath.Dir(path), fingerprintFile))
	return content, err == nil && string(recorded) == content.Fingerprint
}

func (c Cache) make(ctx context.Context, s Set, entry string) (Content, error) {
	draft, err := c.Scratch()
	if err != nil {
		return Content{}, err
	}
	defer os.RemoveAll(draft)

	path := filepath.Join(draft, s.FileName())
	if err := s.Write(ctx, path); err != nil {
		return Content{}, err
	}
	// Otherwise the kernel would write it out while something is being timed.
	if err := Sync(path); err != nil {
		return Content{}, err
	}
	content, err := Read(ctx, path)
	if err != nil {
		return Content{}, err
	}
	if err := os.WriteFile(filepath.Join(draft, fingerprintFile), []byte(content.Fingerprint), 0o666); err != nil {
		return Content{}, err
	}
	return content, os.Rename(draft, entry)
}

// Scratch makes an empty folder on the cache's disk, for the caller to remove.
func (c Cache) Scratch() (string, error) {
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return "", err
	}
	return os.MkdirTemp(c.Dir, "scratch-*"+ownSuffix)
}

// Clear removes the cache's data sets, and any scratch folder that a killed
// run has left. It returns how many it removed.
func (c Cache) Clear() (int, error) {
	entries, err := os.ReadDir(c.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	removed := 0
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ownSuffix) {
			if err := os.RemoveAll(filepath.Join(c.Dir, entry.Name())); err != nil {
				return removed, err
			}
			removed++
		}
	}
	return removed, err
}
