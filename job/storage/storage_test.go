package storage_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/onesort/onesort/job/storage"
	"github.com/onesort/onesort/job/storage/storagetest"
)

type files = storagetest.Files

var local storage.Mounts

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// visits returns size bytes of rows.
func visits(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text bytes.Buffer
	for text.Len() < size {
		fmt.Fprintf(&text, "%d\t%d\n", 1e6+random.IntN(9e6), random.IntN(1000))
	}
	return text.String()[:size]
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

func wantFiles(t *testing.T, want files) {
	t.Helper()
	if diff := cmp.Diff(want, storagetest.Snapshot(t)); diff != "" {
		t.Errorf("files (-want +got):\n%.2000s", diff)
	}
}

func symlink(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skip(err)
	}
	if _, err := os.Lstat(name); err != nil && runtime.GOOS == "windows" {
		t.Skip("Wine only pretends to make links")
	}
}

func listOne(t testing.TB, arg string, stdin io.Reader) storage.Input {
	t.Helper()
	list, err := local.Find(t.Context(), []string{arg}, storage.ListOptions{Stdin: stdin})
	check(t, err)
	defer list.Close()
	if list.Len() != 1 {
		t.Fatalf("%s lists as %d inputs", arg, list.Len())
	}
	return list.At(0)
}

func readAll(t testing.TB, in storage.Input) (string, error) {
	r, err := in.Open(t.Context())
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	if closeErr := r.Close(); err == nil {
		err = closeErr
	}
	return string(text), err
}

func writeFile(t testing.TB, m storage.Mounts, path, text string, opts storage.WriteOptions) error {
	out, err := m.Create(t.Context(), path, opts)
	if err != nil {
		return err
	}
	defer out.Abort()
	if _, err := io.WriteString(out, text); err != nil {
		return err
	}
	return out.Commit()
}
