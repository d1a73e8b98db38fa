package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/onesort/onesort/job/storage"
	"github.com/onesort/onesort/job/storage/storagetest"
)

var tree = files{
	"a.tsv": "", "b.tsv": "", "[b].tsv": "", "_c.tsv": "", "empty/": "", "book.XLSX": "",
	"in/a/x": "", "in/a-b": "", "in/B": "", "in/_SUCCESS": "", "in/.B.crc": "", "in/_logs/y": "",
}

func listNames(t *testing.T, m storage.Mounts, args string, outputs ...string) (string, error) {
	outputs = append(outputs, "", "")
	list, err := m.Find(t.Context(), strings.Fields(args), storage.ListOptions{Stdin: strings.NewReader(""), Result: outputs[0], BadRows: outputs[1]})
	if err != nil {
		return "", err
	}
	defer list.Close()
	var names []string
	for i := range list.Len() {
		names = append(names, list.At(i).Name)
	}
	return strings.Join(names, " "), err
}

func TestList(t *testing.T) {
	tree.Enter(t)
	for args, want := range map[string]string{
		"":                           "stdin",
		"b.tsv - a.tsv b.tsv":        "b.tsv stdin a.tsv b.tsv",
		"in":                         "in/B in/a-b in/a/x", // by whole path: "-" is below "/"
		"in/":                        "in/B in/a-b in/a/x",
		"in/*":                       "in/B in/a-b in/a/x",
		"in/**":                      "in/B in/a-b in/a/x",
		"in/**/":                     "in/B in/a-b in/a/x",
		"in/**/x":                    "in/a/x",
		"empty":                      "",
		"*.tsv":                      "[b].tsv a.tsv b.tsv",
		"?.tsv":                      "a.tsv b.tsv",
		"[ab].tsv":                   "a.tsv b.tsv",
		"[b].tsv":                    "[b].tsv",
		"{b,a,a,_c}.tsv":             "_c.tsv a.tsv b.tsv",
		"{in/a/{x,y},a.tsv/x,b.tsv}": "b.tsv in/a/x",
		"**/**/x":                    "in/a/x",
		`\[b\].{tsv,[,]}`:            "[b].tsv",
		"*/a/x":                      "in/a/x",
		"in/../?.tsv":                "in/../a.tsv in/../b.tsv",
		"_c.tsv in/_logs":            "_c.tsv in/_logs/y",
		"*/_logs/*":                  "in/_logs/y",
		"*/_SUCCESS":                 "in/_SUCCESS",
	} {
		if strings.ContainsRune(args, '\\') && filepath.Separator == '\\' {
			continue // it separates folders there, and escapes nothing
		}
		if got, err := listNames(t, local, args); err != nil || got != want {
			t.Errorf("%q lists %q, %v; want %q", args, got, err, want)
		}
	}
}

func TestListRefuses(t *testing.T) {
	tree.Enter(t)
	for args, want := range map[string]string{
		"missing":                   "missing: ",
		"*.csv":                     "*.csv: no file matches",
		"missing/*":                 "missing/*: no file matches",
		"in/_*":                     "no file matches",
		"[a":                        "[a: syntax error",
		"book.XLSX":                 "book.XLSX: .xlsx files are not supported",
		".":                         ".xlsx files are not supported",
		"s3://bucket/in":            "s3:// URLs are not supported",
		"file://in/B":               "three slashes",
		"{a":                        "syntax error",
		strings.Repeat("{a,b}", 14): "up to 10000 patterns",
		strings.Repeat("{", 101) + strings.Repeat("}", 101): "up to 100 brace groups",
		"- -": "only once",
	} {
		_, err := listNames(t, local, args)
		wantError(t, err, want)
	}
}

func TestListFollowsLinks(t *testing.T) {
	files{"in/a": "", "other/b": ""}.Enter(t)
	symlink(t, "../other", "in/link")
	if got, err := listNames(t, local, "in"); err != nil || got != "in/a in/link/b" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := listNames(t, local, "in/*/b"); err != nil || got != "in/link/b" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := listNames(t, local, "in", "other/out")
	wantError(t, err, "other/out would be read")

	symlink(t, "../in", "other/back")
	_, err = listNames(t, local, "in")
	wantError(t, err, "in/link/back: ", "leads back")
}

func TestListURLs(t *testing.T) {
	files{"in/a%20#": "", "in/b": ""}.Enter(t)
	dir, err := os.Getwd()
	check(t, err)
	if filepath.VolumeName(dir) != "" {
		t.Skip("the mock's paths are local ones, which must start with a slash")
	}
	m := storage.Mounts{Schemes: map[string]func(context.Context, *url.URL) (storage.FS, error){
		"mock": func(_ context.Context, u *url.URL) (storage.FS, error) {
			if u.Host != "node:1" {
				t.Errorf("host is %q", u.Host)
			}
			return struct{ storage.FS }{storage.OS{}}, nil
		},
	}}
	remote := "mock://node:1" + dir
	for args, want := range map[string]string{
		remote + "/in/?":          remote + "/in/b",
		remote + "/in/a%20#":      remote + "/in/a%20#",
		"file://" + dir + "/in/b": dir + "/in/b",
		"FILE:" + dir + "/in/b":   dir + "/in/b",
	} {
		if got, err := listNames(t, m, args); err != nil || got != want {
			t.Errorf("%q lists %q, %v; want %q", args, got, err, want)
		}
	}
	_, err = listNames(t, m, remote+"/in", remote+"/in/out/")
	wantError(t, err, "would be read")
	check(t, writeFile(t, m, remote+"/in/b", "new", storage.WriteOptions{}))
	wantFiles(t, files{"in/a%20#": "", "in/b": "new"})
}

func TestListGuardsOutputs(t *testing.T) {
	tree.Enter(t)
	const pickedUp, replaces, lost = "would be read as part of", "would replace the input", "would be lost"
	for _, c := range []struct{ args, result, badRows, want string }{
		{"in", "in/out", "", pickedUp},
		{"in", "in/B", "", pickedUp},
		{"in", "empty/../in/a/out", "", pickedUp},
		{"in", "in/new/out/", "", pickedUp},
		{"in", "", "in/bad", pickedUp},
		{"*.tsv", "out.tsv", "", pickedUp},
		{"i*", "index/", "", pickedUp},
		{"*/a*", "empty/all", "", pickedUp},
		{"*/{B,part-*}", "out/", "", pickedUp},
		{"a.tsv", "", "./a.tsv", replaces},
		{"a.tsv", "out", "./out", lost},
		{"a.tsv", "out/", "out/bad", lost},

		{"a.tsv", "a.tsv", "bad", ""},
		{"in", "in/", "", ""},
		{"in", "in/_out", "in/_logs/bad", ""},
		{"in", "in2", "", ""},
		{"*.tsv", "out.txt", "empty/bad.tsv", ""},
		{"*/*", "out", "", ""},
	} {
		_, err := listNames(t, local, c.args, c.result, c.badRows)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got error %v", c, err)
		}
	}
}

func TestFindNamesTheInputThatTheResultReplaces(t *testing.T) {
	files{"a": "1", "b": "22", "out/part-r-00000": ""}.Enter(t)
	symlink(t, "a", "link")
	stdin, err := os.Open("a")
	check(t, err)
	defer stdin.Close()
	for _, c := range []struct{ args, result, want string }{
		{"b a", "./a", "a"},
		{"b a", "link", "a"},
		{"link", "a", "link"},
		{"-", "a", "stdin"},
		{"out", "out/", "out/part-r-00000"},
		{"out/../out/part-*", "new/", ""},
		{"a", "out/", ""},
		{"a", "b", ""},
	} {
		list, err := local.Find(t.Context(), strings.Fields(c.args), storage.ListOptions{Stdin: stdin, Result: c.result})
		check(t, err)
		if list.Replaced != c.want {
			t.Errorf("%+v: got %q", c, list.Replaced)
		}
		list.Close()
	}
}

func TestLongListingGoesToDisk(t *testing.T) {
	const count = 2500
	many := files{"tmp/": ""}
	for i := range count {
		many[fmt.Sprintf("in/%04d", i)] = strings.Repeat("x", i%3)
	}
	many.Enter(t)
	var failing atomic.Bool
	disk := &storagetest.Disk{Before: func(op, _ string) error {
		if op == "read spill" && failing.Load() {
			return fs.ErrInvalid
		}
		return nil
	}}
	list, err := storage.Mounts{Local: disk}.Find(t.Context(), []string{"in/{*,0*}"}, storage.ListOptions{Memory: 30_000, TempDir: "tmp"})
	check(t, err)
	if list.Len() != count || list.Stored != count-1 || disk.OpenFiles() != 1 {
		t.Fatalf("%d inputs of %d bytes, in %d temporary files", list.Len(), list.Stored, disk.OpenFiles())
	}
	for i := range count {
		if in := list.At(i); in.Name != fmt.Sprintf("in/%04d", i) || in.Size != int64(i%3) {
			t.Fatalf("input %d is %s, of %d bytes", i, in.Name, in.Size)
		}
	}
	failing.Store(true)
	if _, err := readAll(t, list.At(count/2)); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("an input that was not read back gives %v", err)
	}
	if list.Close(); disk.OpenFiles() != 0 {
		t.Error("the temporary file stays open")
	}
}

func TestHiveTransactionalFoldersAreRefused(t *testing.T) {
	files{
		"t/base_0000002_v0000009/0": "", "t/delta_0000001_0000001_0000/0": "", "u/day=1/delete_delta_0000003_0000003/0": "",
		"plain/base_2027/0": "", "plain/base_0000001": "", "t/a.tsv": "",
	}.Enter(t)
	for _, args := range []string{"t", "t/*", "t/*/0", "t/delta_*", "t/**/0", "u"} {
		_, err := listNames(t, local, args)
		wantError(t, err, "Hive transactional table")
	}
	for _, args := range []string{"plain", "t/*.tsv", "t/base_0000002_v0000009", "t/{base_0000002_v0000009,x}/*"} {
		_, err := listNames(t, local, args)
		check(t, err)
	}
}
