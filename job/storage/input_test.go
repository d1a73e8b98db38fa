package storage_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/onesort/onesort/job/storage"
)

// bzip2Row is "a\t1\n" as bzip2 wrote it; Go has no encoder.
const bzip2Row = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x1d\x10\x1c\x17\x00\x00\x01\xc9\x00\x00\x30\x20\x00\x20\x00\x20\x00\x21\x9a\x68\x33\x4d\x17\x3c\x5d\xc9\x14\xe1\x42\x40\x74\x40\x70\x5c"

func compress(t testing.TB, suffix, text string, options ...zstd.EOption) string {
	var packed bytes.Buffer
	var w io.WriteCloser
	switch suffix {
	case ".gz":
		w = gzip.NewWriter(&packed)
	case ".deflate":
		w = zlib.NewWriter(&packed)
	case ".zst":
		var err error
		w, err = zstd.NewWriter(&packed, options...)
		check(t, err)
	}
	_, err := io.WriteString(w, text)
	check(t, errors.Join(err, w.Close()))
	return packed.String()
}

func compressedRows(t *testing.T) files {
	all := files{"in.bz2": bzip2Row}
	for _, suffix := range []string{".gz", ".zst", ".deflate"} {
		all["in"+suffix] = compress(t, suffix, "a\t1\n")
	}
	return all
}

func TestConcatenatedStreamsInAnyLetterCase(t *testing.T) {
	for name, packed := range compressedRows(t) {
		name = strings.ToUpper(name)
		files{name: packed + packed}.Enter(t)
		in := listOne(t, name, nil)
		for range 2 {
			if got, err := readAll(t, in); err != nil || got != "a\t1\na\t1\n" || !in.Compressed {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

func TestDamagedStreamsAreErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, packed := range compressedRows(t) {
		read := func(stored string) (string, error) {
			check(t, os.WriteFile(name, []byte(stored), 0o666))
			return readAll(t, listOne(t, name, nil))
		}
		for size := range 2 * len(packed) {
			if _, err := read((packed + packed)[:size]); size != len(packed) && err == nil {
				t.Errorf("%s cut to %d bytes of 2 x %d gives no error", name, size, len(packed))
			}
		}
		for i := range len(packed) {
			damaged := []byte(packed)
			damaged[i] ^= 0x10
			if got, err := read(string(damaged)); err == nil && got != "a\t1\n" {
				t.Errorf("%s with byte %d changed reads as %q", name, i, got)
			}
		}
		_, err := read(packed + "trailing text")
		wantError(t, err, name+": ", "damaged")
	}
}

func TestByteOrderMarks(t *testing.T) {
	for stored, want := range map[string]string{
		"":                                 "",
		"\xef":                             "\xef",
		"\xef\xbb\xbf":                     "",
		"\xff\xfe":                         "",
		"\xb5\xe3\t1":                      "\xb5\xe3\t1",
		"\xef\xbb\xbf\xb5\xe3\xff":         "\xb5\xe3\xff",
		"\xef\xbb\xbf\xef\xbb\xbfa":        "\xef\xbb\xbfa",
		"\xff\xfe\xb9\x70\t\x001\x00":      "点\t1",
		"\xff\xfe\x3d\xd8\x00\xde\xfd\xff": "😀\ufffd",
		"\xfe\xff\x70\xb9\x00\t\x001":      "点\t1",
	} {
		files{"in": stored, "in.gz": compress(t, ".gz", stored)}.Enter(t)
		for _, arg := range []string{"in", "in.gz", "-"} {
			in := listOne(t, arg, iotest.OneByteReader(strings.NewReader(stored)))
			if got, err := readAll(t, in); err != nil || got != want {
				t.Errorf("%q from %s reads as %q, %v; want %q", stored, arg, got, err, want)
			}
			in = listOne(t, arg, strings.NewReader(stored))
			in.Verbatim = true
			if got, err := readAll(t, in); err != nil || got != stored {
				t.Errorf("%q from %s reads verbatim as %q, %v", stored, arg, got, err)
			}
		}
	}
}

func TestBinaryDataIsNamed(t *testing.T) {
	for stored, want := range map[string]string{
		compress(t, ".gz", "a"): "gzip data",
		bzip2Row:                "bzip2 data",
		"PAR1\x15\x04\x15\x10":  "Parquet",
	} {
		files{"000000_0": stored, "in.zst": compress(t, ".zst", stored)}.Enter(t)
		for _, arg := range []string{"000000_0", "in.zst", "-"} {
			_, err := readAll(t, listOne(t, arg, iotest.OneByteReader(strings.NewReader(stored))))
			wantError(t, err, want)
		}
	}
}

func TestBrokenUTF16IsAnError(t *testing.T) {
	for stored, want := range map[string]string{
		"\xff\xfea\x00b":             "middle of a character",
		"\xff\xfea\x00\x3d\xd8":      "middle of a character",
		"\xfe\xff\x00a\xd8\x3d\xde":  "middle of a character",
		"\xff\xfe\x3d\xd8a\x00":      "damaged",
		"\xff\xfe\x00\xdea\x00b\x00": "damaged",
	} {
		files{"in": stored}.Enter(t)
		_, err := readAll(t, listOne(t, "in", nil))
		wantError(t, err, "in: the UTF-16 text", want)
	}
}

func TestGzipPaddedWithZeros(t *testing.T) {
	member, zeros := compress(t, ".gz", "a\t1\n"), strings.Repeat("\x00", 100_000)
	files{"one.gz": member + "\x00", "many.gz": member + zeros, "hole.gz": member + zeros + member, "zeros.gz": zeros}.Enter(t)
	for _, name := range []string{"one.gz", "many.gz"} {
		if got, err := readAll(t, listOne(t, name, nil)); err != nil || got != "a\t1\n" {
			t.Errorf("%s reads as %q, %v", name, got, err)
		}
	}
	for _, name := range []string{"hole.gz", "zeros.gz"} {
		_, err := readAll(t, listOne(t, name, nil))
		wantError(t, err, "damaged")
	}
}

func TestRewriteToTheSameSizeIsAnError(t *testing.T) {
	files{"in": "a\t1\n"}.Enter(t)
	check(t, os.Chtimes("in", time.Time{}, time.Unix(1e9, 0)))
	r, err := listOne(t, "in", nil).Open(t.Context())
	check(t, err)
	check(t, os.WriteFile("in", []byte("b\t2\n"), 0o666))
	wantError(t, r.Close(), "in: the file changed")
}

func TestSection(t *testing.T) {
	text := visits(1000)
	files{"plain": text, "marked": "\ufeff" + text, "headed": "title\n\ufeff" + text}.Enter(t)
	stdin, err := os.Open("headed")
	check(t, err)
	defer stdin.Close()
	_, err = stdin.Seek(int64(len("title\n")), io.SeekStart)
	check(t, err)

	for _, arg := range []string{"plain", "marked", "-", "-"} {
		in := listOne(t, arg, stdin)
		r, err := in.Open(t.Context())
		check(t, err)
		check(t, iotest.TestReader(r.Section(), []byte(text)))
		if got, err := io.ReadAll(r); err != nil || string(got) != text || r.Stored() != in.Size {
			t.Errorf("%s: read %d bytes, %d of %d stored, %v", arg, len(got), r.Stored(), in.Size, err)
		}
		check(t, r.Close())
	}
}

func TestOffsetsPast32Bits(t *testing.T) {
	t.Chdir(t.TempDir())
	f, err := os.Create("sparse")
	check(t, err)
	_, err = f.WriteAt([]byte("end"), 5<<30)
	check(t, errors.Join(err, f.Close()))
	r, err := listOne(t, "sparse", nil).Open(t.Context())
	check(t, err)
	defer r.Close()
	got := make([]byte, 3)
	if _, err := r.Section().ReadAt(got, 5<<30); err != nil || string(got) != "end" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestStoredFollowsTheTextRead(t *testing.T) {
	text := visits(4 << 20)
	for _, suffix := range []string{".gz", ".zst"} {
		files{"in" + suffix: compress(t, suffix, text)}.Enter(t)
		in := listOne(t, "in"+suffix, nil)
		r, err := in.Open(t.Context())
		check(t, err)
		_, err = io.CopyN(io.Discard, r, int64(len(text)/64))
		check(t, err)
		if got, want := r.Stored(), in.Size/64; got < want*8/10 || got > want*12/10 {
			t.Errorf("%s: %d bytes stored, want about %d", suffix, got, want)
		}
		if rest, err := io.ReadAll(r); err != nil || string(rest) != text[len(text)/64:] || r.Stored() != in.Size {
			t.Errorf("%s: read %d more bytes, %d of %d stored, %v", suffix, len(rest), r.Stored(), in.Size, err)
		}
		check(t, r.Close())
	}
}

func TestZstdWindowIsBounded(t *testing.T) {
	text := visits(200 << 10)
	files{"in.zst": compress(t, ".zst", text, zstd.WithWindowSize(8<<20))}.Enter(t)
	in := listOne(t, "in.zst", nil)
	in.Memory = storage.ReaderMemory + 4<<20
	_, err := readAll(t, in)
	wantError(t, err, "in.zst: ", "4.0 MiB", storage.ErrWindow.Error())

	in.Memory = storage.ReaderMemory + 8<<20
	if got, err := readAll(t, in); err != nil || got != text {
		t.Errorf("read %d bytes, %v", len(got), err)
	}
}

func TestChangeOfSizeIsAnError(t *testing.T) {
	for _, size := range []int64{0, 50, 101} {
		files{"in": visits(100)}.Enter(t)
		in := listOne(t, "in", nil)
		r, err := in.Open(t.Context())
		check(t, err)
		check(t, os.Truncate("in", size))
		if _, err := io.ReadAll(r.Section()); size < 100 {
			wantError(t, err, "in: ", "changed size")
		}
		wantError(t, r.Close(), "in: ", "changed size")
		_, err = readAll(t, in)
		wantError(t, err, "in: ", "changed size")
	}
}

func TestCancelEndsABlockedRead(t *testing.T) {
	stdin, feed := io.Pipe()
	defer feed.Close()
	ctx, cancel := context.WithCancel(t.Context())
	r, err := listOne(t, "-", stdin).Open(ctx)
	check(t, err)
	go func() {
		_, _ = feed.Write([]byte("a")) // returns once the reader is at work
		cancel()
	}()
	if _, err := io.ReadAll(r); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	check(t, r.Close())
}

func TestHasBOM(t *testing.T) {
	for stored, want := range map[string]bool{"": false, "a\t1\n": false, "\ufeff": true, "\ufeffa\t1\n": true, "\xff\xfea\x00": true} {
		files{"in": stored, "in.gz": compress(t, ".gz", stored)}.Enter(t)
		for _, arg := range []string{"in", "in.gz", "-"} {
			r, err := listOne(t, arg, strings.NewReader(stored)).Open(t.Context())
			check(t, err)
			_, err = io.ReadAll(r)
			if r.HasBOM() != want {
				t.Errorf("%q from %s: HasBOM is %t", stored, arg, !want)
			}
			check(t, errors.Join(err, r.Close()))
		}
	}
}
