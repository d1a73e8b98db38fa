package dataset

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/job/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryFormHoldsTheSameRows(t *testing.T) {
	set := Set{Shape: "sku", Rows: 20_001, Seed: 3}
	plain, err := set.spec().Bytes()
	must(t, err)
	want := map[Form]string{
		Plain: string(plain), Gzip: string(plain), Zstd: string(plain), Files: string(plain),
		CRLF:  strings.ReplaceAll(string(plain), "\n", "\r\n"),
		Comma: strings.ReplaceAll(string(plain), "\t", ","),
	}
	for set.Form = range want {
		path := filepath.Join(t.TempDir(), set.FileName())
		must(t, set.Write(t.Context(), path))
		inputs, err := storage.Mounts{}.Find(t.Context(), []string{path}, storage.ListOptions{})
		must(t, err)
		defer inputs.Close()
		var got bytes.Buffer
		for i := range inputs.Len() {
			text, err := inputs.At(i).Open(t.Context())
			must(t, err)
			_, err = io.Copy(&got, text)
			must(t, err)
			must(t, text.Close())
		}
		if got.String() != want[set.Form] || (set.Form == Files) != (inputs.Len() == FileCount) {
			t.Errorf("form %q has other rows, in %d files", set.Form, inputs.Len())
		}
	}
}

func TestCacheReusesOnlyWhatIsIntact(t *testing.T) {
	cache, set := Cache{t.TempDir()}, Set{Shape: "zipf", Rows: 1000, Seed: 1}
	path, made, err := cache.Get(t.Context(), set)
	must(t, err)
	good, err := os.ReadFile(path)
	must(t, err)

	witness := filepath.Join(filepath.Dir(path), "witness")
	must(t, os.WriteFile(witness, nil, 0o666))
	_, _, err = cache.Get(t.Context(), set)
	must(t, err)
	if _, err := os.Stat(witness); err != nil {
		t.Error("an intact data set was made again")
	}

	for name, damage := range map[string]func() error{
		"cut short": func() error { return os.Truncate(path, 100) },
		"changed":   func() error { return os.WriteFile(path, bytes.Replace(good, []byte("1"), []byte("2"), 1), 0o666) },
		"removed":   func() error { return os.Remove(path) },
	} {
		must(t, damage())
		_, content, err := cache.Get(t.Context(), set)
		must(t, err)
		if now, _ := os.ReadFile(path); content != made || !bytes.Equal(now, good) {
			t.Errorf("a data set that was %s was not made again", name)
		}
	}
}

func TestCacheCanBeShared(t *testing.T) {
	cache := Cache{t.TempDir()}
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			path, _, err := cache.Get(t.Context(), Set{Shape: "zipf", Rows: 1000})
			if err == nil {
				_, err = os.Stat(path)
			}
			return err
		})
	}
	must(t, group.Wait())
}

func TestClearSparesOtherFiles(t *testing.T) {
	cache := Cache{t.TempDir()}
	must(t, os.WriteFile(filepath.Join(cache.Dir, "mine.tsv"), nil, 0o666))
	_, _, err := cache.Get(t.Context(), Set{Shape: "zipf", Rows: 10})
	must(t, err)
	_, err = cache.Scratch()
	must(t, err)

	removed, err := cache.Clear()
	must(t, err)
	if left, _ := os.ReadDir(cache.Dir); removed != 2 || len(left) != 1 || left[0].Name() != "mine.tsv" {
		t.Errorf("removed %d and left %v; want 2 and mine.tsv", removed, left)
	}
}

func TestFingerprintIsPinned(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, bytes.Repeat([]byte("0123456789"), 60_000), 0o666))
	got, err := Read(t.Context(), path)
	must(t, err)
	if want := (Content{600_000, "a6d754b4e4d4841823ddb10f4f9e1bc2"}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFingerprintSeesWhereFilesEnd(t *testing.T) {
	fingerprint := func(a, b string) Content {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "a"), []byte(a), 0o666))
		must(t, os.WriteFile(filepath.Join(dir, "b"), []byte(b), 0o666))
		content, err := Read(t.Context(), dir)
		must(t, err)
		return content
	}
	one, same, other := fingerprint("12", "3"), fingerprint("12", "3"), fingerprint("1", "23")
	if one != same || one == other {
		t.Errorf("got %v, %v and %v; want only the first two equal", one, same, other)
	}
}

func TestNameValue(t *testing.T) {
	for text, want := range map[string]string{"gnu-sort": "gnu-sort", "sort-9": "sort_9", "a/b c\n": "a_b_c_", "a-": "a-", "点击": "点击"} {
		if got := NameValue(text); got != want {
			t.Errorf("NameValue(%q) = %q, want %q", text, got, want)
		}
	}
}
