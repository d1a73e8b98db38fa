package storage_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/job/storage"
)

// Short writes are gathered, long ones are not, and each is cut where a huge page starts.
func TestOutputOnAMemoryFileSystem(t *testing.T) {
	dir, err := os.MkdirTemp("/dev/shm", "onesort-test-")
	if err != nil {
		t.Skip(err)
	}
	defer os.RemoveAll(dir)
	random, path, all := rand.New(rand.NewPCG(1, 2)), filepath.Join(dir, "out"), []byte(visits(5*mem.HugePage))
	for _, size := range []int{0, 1, 3*mem.HugePage - 1, 3 * mem.HugePage, 3*mem.HugePage + 1, 3*mem.HugePage + 2, len(all)} {
		out, err := storage.Mounts{}.Create(t.Context(), path, storage.WriteOptions{})
		check(t, err)
		for rest := all[:size]; len(rest) > 0; {
			n, err := out.Write(rest[:min(len(rest), 1+random.IntN(3*mem.HugePage>>random.IntN(16)))])
			check(t, err)
			rest = rest[n:]
		}
		check(t, out.Commit())

		got, err := os.ReadFile(path)
		check(t, err)
		if string(got) != string(all[:size]) {
			t.Errorf("wrote %d bytes, and read back %d others", size, len(got))
		}
		var stat unix.Stat_t
		check(t, unix.Stat(path, &stat))
		if held := stat.Blocks * 512; held > int64(size+os.Getpagesize()) {
			t.Errorf("a file of %d bytes holds %d", size, held)
		}
	}
}
