package storage_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/onesort/onesort/job/storage"
)

func TestReplacementKeepsPermissions(t *testing.T) {
	onEachSystem(t, func(t *testing.T, m storage.Mounts) {
		files{"out": "", "dir/": ""}.Enter(t)
		for _, mode := range []fs.FileMode{0o700, 0o777, 0o750} {
			check(t, errors.Join(os.Chmod("out", mode), os.Chmod("dir", mode)))
			check(t, writeFile(t, m, "out", "new", storage.WriteOptions{}))
			check(t, stageDir(t, m, "dir", true).Commit())
			for _, name := range []string{"out", "dir"} {
				info, err := os.Stat(name)
				check(t, err)
				if got := info.Mode().Perm(); got != mode {
					t.Errorf("%s has mode %v, want %v", name, got, mode)
				}
			}
		}
	})
}

func TestReplacementKeepsOwnerAndAccessList(t *testing.T) {
	const attribute, owner = "system.posix_acl_access", 4321
	list := []byte("\x02\x00\x00\x00" + // version
		"\x01\x00\x06\x00\xff\xff\xff\xff" + // the owner may read and write,
		"\x02\x00\x04\x00\xd2\x04\x00\x00" + // user 1234 may read,
		"\x04\x00\x00\x00\xff\xff\xff\xff" + // and the group may not,
		"\x10\x00\x04\x00\xff\xff\xff\xff" + // though the mode says that it may
		"\x20\x00\x00\x00\xff\xff\xff\xff")
	onEachSystem(t, func(t *testing.T, m storage.Mounts) {
		files{"out": ""}.Enter(t)
		symlink(t, "out", "link")
		canList := unix.Setxattr("out", attribute, list, 0) == nil
		canOwn := os.Chown("out", owner, owner) == nil
		if !canList && !canOwn {
			t.Skip("needs root, or a file system with access lists")
		}
		check(t, writeFile(t, m, "link", "new", storage.WriteOptions{}))

		got := make([]byte, len(list))
		if _, err := unix.Getxattr("out", attribute, got); canList && !bytes.Equal(got, list) {
			t.Errorf("access list is %q, %v", got, err)
		}
		var stat unix.Stat_t
		check(t, unix.Stat("out", &stat))
		if canOwn && (stat.Uid != owner || stat.Gid != owner) {
			t.Errorf("owner is %d:%d", stat.Uid, stat.Gid)
		}
	})
}

func TestFIFO(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, unix.Mkfifo("fifo.gz", 0o600))
	text := visits(2 << 20)
	in := listOne(t, "fifo.gz", nil)
	written := make(chan error)
	go func() { written <- writeFile(t, local, "fifo.gz", text, storage.WriteOptions{}) }()
	got, err := readAll(t, in)
	check(t, errors.Join(err, <-written))
	if got != text || in.Size != -1 {
		t.Errorf("read %d bytes of %d; size %d", len(got), len(text), in.Size)
	}
}

func TestCancelEndsTheWaitForAFIFOsReader(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, unix.Mkfifo("fifo", 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := local.Create(ctx, "fifo", storage.WriteOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	_, err := os.ReadFile("fifo") // lets the open that was left behind end
	check(t, err)
}

func TestDescriptorIsAppendedTo(t *testing.T) {
	files{"log": "earlier\n"}.Enter(t)
	log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	defer log.Close()
	check(t, writeFile(t, local, fmt.Sprint("/dev/fd/", log.Fd()), "new\n", storage.WriteOptions{}))
	wantFiles(t, files{"log": "earlier\nnew\n"})
}

func TestPipesGrow(t *testing.T) {
	for name, use := range map[string]func(r, w *os.File){
		"stdout": func(_, w *os.File) { storage.Stream(t.Context(), w).Abort() },
		"stdin": func(r, _ *os.File) {
			reader, err := listOne(t, "-", r).Open(t.Context())
			check(t, err)
			check(t, reader.Close())
		},
	} {
		r, w, err := os.Pipe()
		check(t, err)
		use(r, w)
		if size, err := unix.FcntlInt(r.Fd(), unix.F_GETPIPE_SZ, 0); size < 1<<20 {
			t.Errorf("%s holds %d bytes, %v", name, size, err)
		}
		check(t, errors.Join(r.Close(), w.Close()))
	}
}

func TestClosedPipeIsEPIPE(t *testing.T) {
	r, w, err := os.Pipe()
	check(t, err)
	defer w.Close()
	check(t, r.Close())
	out := storage.Stream(t.Context(), w)
	_, err = io.WriteString(out, "row")
	check(t, err)
	if err := out.Commit(); !errors.Is(err, unix.EPIPE) {
		t.Errorf("got %v", err)
	}
}
