package tempfile

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestFileIsPrivateAndGivesSpaceBack(t *testing.T) {
	for name, create := range map[string]func(string) (*os.File, error){"unnamed": create, "unlinked": createUnlinked} {
		f, err := create(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		if _, err := f.Write(make([]byte, 1<<20)); err != nil {
			t.Fatal(err)
		}
		(&file{file: f}).Discard(0, 3<<18)
		var stat unix.Stat_t
		if err := unix.Fstat(int(f.Fd()), &stat); err != nil {
			t.Fatal(err)
		}
		if stat.Mode&0o077 != 0 || stat.Nlink != 0 || stat.Size != 1<<20 || stat.Blocks*512 > 1<<19 {
			t.Errorf("%s: mode %o, %d links, %d bytes in %d blocks", name, stat.Mode, stat.Nlink, stat.Size, stat.Blocks)
		}
	}
}

func TestDefaultDirIsOnDisk(t *testing.T) {
	const tmpfs = "/dev/shm"
	if !inMemory(tmpfs) || inMemory(".") {
		t.Skip("needs a tmpfs and a disk")
	}
	t.Setenv("TMPDIR", tmpfs)
	if dir := DefaultDir(); inMemory(dir) {
		t.Errorf("%s is in memory", dir)
	}
	t.Setenv("TMPDIR", ".")
	if dir := DefaultDir(); dir != "." {
		t.Errorf("got %s, want TMPDIR", dir)
	}
}
