package storage_test

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/onesort/onesort/job/storage"
	"github.com/onesort/onesort/job/storage/storagetest"
)

func stageDir(t *testing.T, m storage.Mounts, path string, overwrite bool, parts ...string) *storage.OutputDir {
	t.Helper()
	dir, err := m.CreateDir(t.Context(), path, overwrite, storage.WriteOptions{})
	check(t, err)
	writeParts(t, dir, parts)
	return dir
}

func writeParts(t *testing.T, dir *storage.OutputDir, parts []string) {
	t.Helper()
	for i, text := range parts {
		part, err := dir.Part(i)
		check(t, err)
		_, err = io.WriteString(part, text)
		check(t, cmp.Or(err, part.Close()))
	}
}

func TestOutputDir(t *testing.T) {
	t.Chdir(t.TempDir())
	stageDir(t, local, "a/b/out", false, "1").Abort()
	wantFiles(t, files{})

	long := visits(3<<20 + 1)
	check(t, stageDir(t, local, "a/b/out/", false, long, "", "3").Commit())
	wantFiles(t, files{
		"a/b/out/part-r-00000": long, "a/b/out/part-r-00001": "", "a/b/out/part-r-00002": "3", "a/b/out/_SUCCESS": "",
	})
}

func TestAdopt(t *testing.T) {
	files{"made": "1"}.Enter(t)
	dir := stageDir(t, local, "out", false)
	check(t, dir.Adopt(2, "made"))
	check(t, dir.Commit())

	dir = stageDir(t, local, "out", true)
	wantError(t, dir.Adopt(0, "missing"), "out/part-r-00000: ")
	wantError(t, dir.Commit(), "out/part-r-00000: ")
	wantFiles(t, files{"out/part-r-00002": "1", "out/_SUCCESS": ""})
}

func TestOverwriteReplacesHadoopsResult(t *testing.T) {
	onEachSystem(t, func(t *testing.T, m storage.Mounts) {
		earlier := files{"out/part-r-00007": "7", "out/.part-r-00007.crc": "", "out/_SUCCESS": "", "out/._SUCCESS.crc": ""}
		earlier.Enter(t)
		stageDir(t, m, "out", true, "1").Abort()
		wantFiles(t, earlier)
		check(t, stageDir(t, m, "out", true, "1").Commit())
		wantFiles(t, files{"out/part-r-00000": "1", "out/_SUCCESS": ""})
	})
}

func TestCreateDirRefuses(t *testing.T) {
	before := files{"file": "", "empty/": "", "notes/part-r-00000.txt": "", "nested/part-r-00000/x": ""}
	before.Enter(t)
	for path, want := range map[string]string{
		"file":   "file: already exists, and is not a folder",
		"notes":  `holds "part-r-00000.txt"`,
		"nested": `holds "part-r-00000"`,
		".":      "will not be overwritten",
	} {
		_, err := local.CreateDir(t.Context(), path, true, storage.WriteOptions{})
		wantError(t, err, want)
	}
	_, err := local.CreateDir(t.Context(), "empty", false, storage.WriteOptions{})
	wantError(t, err, "empty: already exists")
	wantFiles(t, before)
}

func TestOverwriteSparesAFileAddedMeanwhile(t *testing.T) {
	files{"out/_SUCCESS": ""}.Enter(t)
	dir := stageDir(t, local, "out", true, "1")
	check(t, writeFile(t, local, "out/notes", "mine", storage.WriteOptions{}))
	wantError(t, dir.Commit(), `holds "notes"`)
	wantFiles(t, files{"out/_SUCCESS": "", "out/notes": "mine"})
}

func TestNextRunReclaimsAStagedDir(t *testing.T) {
	t.Chdir(t.TempDir())
	abandoned := stageDir(t, local, "out", true, "1", "2")
	check(t, stageDir(t, local, "out", true).Commit())
	wantFiles(t, files{"out/_SUCCESS": ""})
	wantError(t, abandoned.Commit(), "out/_SUCCESS: ")
}

func TestNextRunRestoresAResultLostInMidSwap(t *testing.T) {
	earlier := files{"out/part-r-00000": "earlier"}
	earlier.Enter(t)
	renames := 0
	dying := &storagetest.Disk{Basic: true, Before: func(op, _ string) error {
		if op == "rename" {
			renames++
		}
		if renames > 1 {
			return fs.ErrClosed // as if killed: nothing more happens
		}
		return nil
	}}
	wantError(t, stageDir(t, storage.Mounts{Local: dying}, "out", true, "1").Commit(), "out: ")
	stageDir(t, local, "out", true).Abort()
	wantFiles(t, earlier)
}

func TestCompressedParts(t *testing.T) {
	t.Chdir(t.TempDir())
	texts := []string{strings.Repeat(visits(7000), 100), "", "a\t1\n"}
	for _, suffix := range []string{".gz", ".zst", ".deflate", ".snappy", ".lz4"} { // each replaces the one before
		for _, memory := range []int64{1 << 20, 0} {
			dir, err := local.CreateDir(t.Context(), "out", true, storage.WriteOptions{Compression: suffix, Memory: memory})
			check(t, err)
			writeParts(t, dir, texts)
			check(t, dir.Commit())
			for i, text := range texts {
				in := listOne(t, fmt.Sprint("out/part-r-0000", i, suffix), nil)
				if got, err := readAll(t, in); err != nil || got != text || in.Size > int64(len(text)*9/10+50) {
					t.Errorf("%s: %d bytes are stored as %d, and read as %d, %v", in.Name, len(text), in.Size, len(got), err)
				}
			}
			if all := storagetest.Snapshot(t); len(all) != len(texts)+1 || all["out/_SUCCESS"] != "" {
				t.Errorf("%s: got %.20q", suffix, all)
			}
		}
	}
	_, err := local.Find(t.Context(), []string{"*/*.lz4"}, storage.ListOptions{Result: "new/", Compression: ".lz4"})
	wantError(t, err, "would be read")
}
