package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/onesort/onesort/job/storage"
	"github.com/onesort/onesort/job/storage/storagetest"
)

// onEachSystem runs a test with and without the calls that only Linux has.
func onEachSystem(t *testing.T, test func(*testing.T, storage.Mounts)) {
	for _, basic := range []bool{false, true} {
		t.Run(fmt.Sprint("basic=", basic), func(t *testing.T) {
			test(t, storage.Mounts{Local: &storagetest.Disk{Basic: basic}})
		})
	}
}

func TestOutputReadsBack(t *testing.T) {
	t.Chdir(t.TempDir())
	text := visits(9<<20 + 1)
	for name, sizes := range map[string][]int{
		"out":     {0, 1, 1 << 20, 1<<20 + 4096, len(text)},
		"out.gz":  {0, 1, 1 << 19, 3<<19 + 1},
		"out.ZST": {0, 1, 1 << 19, 3<<19 + 1},
	} {
		for _, size := range sizes {
			for _, memory := range []int64{1 << 20, 0} {
				check(t, writeFile(t, local, name, text[:size], storage.WriteOptions{Memory: memory, Workers: 3}))
				if got, err := readAll(t, listOne(t, name, nil)); err != nil || got != text[:size] {
					t.Errorf("%s, memory %d: wrote %d bytes, read %d, %v", name, memory, size, len(got), err)
				}
				if stored := listOne(t, name, nil); stored.Compressed && stored.Size > int64(size*6/10+100) {
					t.Errorf("%s, memory %d: %d bytes take %d", name, memory, size, stored.Size)
				}
			}
		}
	}
}

func TestOutputKeepsToItsMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("compresses tens of megabytes")
	}
	t.Chdir(t.TempDir())
	text := []byte(visits(1 << 20))
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, name := range []string{"out", "out.gz", "out.zst"} {
		for _, memory := range []int64{1 << 20, 3 << 20, 5 << 20, 9 << 20, 10 << 20} {
			before := heap()
			out, err := local.Create(t.Context(), name, storage.WriteOptions{Memory: memory, Workers: 16})
			check(t, err)
			for range 1 + memory>>21 {
				_, err = out.Write(text)
				check(t, err)
			}
			check(t, out.Commit())
			const bookkeeping = 64 << 10
			if held := heap() - before; held > memory+bookkeeping {
				t.Errorf("%s holds %d bytes of %d allowed", name, held, memory)
			}
			runtime.KeepAlive(out)
		}
	}
}

func TestOutputAppearsOnlyOnCommit(t *testing.T) {
	onEachSystem(t, func(t *testing.T, m storage.Mounts) {
		name := strings.Repeat("n", 255)
		files{name: "earlier"}.Enter(t)
		for _, commit := range []bool{false, true} {
			out, err := m.Create(t.Context(), name, storage.WriteOptions{})
			check(t, err)
			want := visits(2 << 20)
			_, err = io.WriteString(out, want)
			check(t, err)
			if commit {
				check(t, out.Commit())
			} else {
				want = "earlier"
			}
			out.Abort()
			if _, err := io.WriteString(out, "late"); err == nil || out.Commit() == nil {
				t.Error("a finished output is still usable")
			}
			wantFiles(t, files{name: want})
		}
	})
}

func TestOutputFollowsLinks(t *testing.T) {
	onEachSystem(t, func(t *testing.T, m storage.Mounts) {
		files{"a/old": "earlier", "a/b/": ""}.Enter(t)
		symlink(t, "a/old", "link")
		symlink(t, "a/b", "deep")
		symlink(t, "deep/../new", "dangling")
		check(t, writeFile(t, m, "link", "1", storage.WriteOptions{}))
		check(t, writeFile(t, m, "dangling", "2", storage.WriteOptions{}))
		wantFiles(t, files{
			"a/old": "1", "a/new": "2", "a/b/": "",
			"link": "-> a/old", "deep": "-> a/b", "dangling": "-> deep/../new",
		})
	})
}

func TestNextRunReclaimsAStagedFile(t *testing.T) {
	t.Chdir(t.TempDir())
	m := storage.Mounts{Local: &storagetest.Disk{Basic: true}}
	abandoned, err := m.Create(t.Context(), "out", storage.WriteOptions{})
	check(t, err)
	neighbor, err := m.Create(t.Context(), "out2", storage.WriteOptions{})
	check(t, err)
	check(t, writeFile(t, m, "out", "new", storage.WriteOptions{}))
	check(t, neighbor.Commit())
	if runtime.GOOS == "windows" { // where an open file cannot be reclaimed
		abandoned.Abort()
	}
	wantFiles(t, files{"out": "new", "out2": ""})
	wantError(t, abandoned.Commit(), "out: ")
}

func TestCreateRefuses(t *testing.T) {
	files{"dir/": ""}.Enter(t)
	m := storage.Mounts{Local: &storagetest.Disk{Free: 1 << 20}}
	for path, want := range map[string]string{
		"dir":         "dir: is a folder",
		"new/":        "new/: is a folder",
		"out.bz2":     "out.bz2: .bz2 files can be read but not written",
		"out.lz4":     "only as Hadoop's part files",
		"out.parquet": ".parquet files are not supported",
		"big":         "big: not enough space: about 2.0 MiB is needed, and 1.0 MiB is free",
	} {
		wantError(t, writeFile(t, m, path, "", storage.WriteOptions{Size: 2 << 20}), want)
	}
	wantError(t, writeFile(t, local, "missing/out", "", storage.WriteOptions{}), "missing/out: ")
	wantFiles(t, files{"dir/": ""})
}

func TestCheckSpace(t *testing.T) {
	dir := t.TempDir()
	check(t, local.CheckSpace(dir, 1))
	wantError(t, local.CheckSpace(dir, 1<<62), dir+": not enough space")
}

func TestCancelEndsABlockedWrite(t *testing.T) {
	unread, stdout := io.Pipe()
	defer unread.Close()
	ctx, cancel := context.WithCancel(t.Context())
	out := storage.Stream(ctx, stdout)
	defer out.Abort()
	go func() {
		_, _ = unread.Read(make([]byte, 1)) // returns once the writer is at work
		cancel()
	}()
	if _, err := out.Write(make([]byte, 4<<20)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFolderIsSyncedAfterTheRename(t *testing.T) {
	t.Chdir(t.TempDir())
	dir, err := storage.OS{}.Resolve(".")
	check(t, err)
	unsynced := 0
	m := storage.Mounts{Local: &storagetest.Disk{Before: func(op, name string) error {
		if op == "rename" || op == "exchange" {
			unsynced++
		} else if op == "syncdir" && name == dir {
			unsynced = 0
		}
		return nil
	}}}
	for i, commit := range []func() error{
		func() error { return writeFile(t, m, "out", "new", storage.WriteOptions{}) },
		func() error { return stageDir(t, m, "dir", true).Commit() },
		func() error { return stageDir(t, m, "dir", true).Commit() },
	} {
		if check(t, commit()); unsynced > 0 {
			t.Errorf("commit %d leaves a rename that is not synced", i)
		}
	}
}
