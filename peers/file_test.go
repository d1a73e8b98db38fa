package peers_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/onesort/onesort/peers"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadFormat1(t *testing.T) {
	sample, err := os.ReadFile("testdata/format1.toml")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	want := peers.Program{
		Name:           "my-sorter",
		Command:        `"$ENGINE_DIR/my-sorter" ${REVERSE:+-r} "$IN" > "$OUT"` + "\n",
		VersionCommand: `"$ENGINE_DIR/my-sorter" --version`,
		Ties:           peers.EitherTies,
		Features:       []peers.Feature{peers.Reverse, peers.Int64},
		KnownFailures:  []peers.KnownFailure{{Pattern: regexp.MustCompile("^keys/negative"), Reason: "reads keys as unsigned"}},
		Env:            []string{"ENGINE_DIR=" + dir},
	}
	plain := strings.ReplaceAll(string(sample), "\r\n", "\n")
	fromNotepad := "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n")
	for _, text := range []string{plain, fromNotepad} {
		got, err := peers.Load(write(t, filepath.Join(dir, "engine.toml"), text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(want), cmp.Transformer("", (*regexp.Regexp).String)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	const valid = "format = 1\nname = 'x'\ncommand = 'true'\n"
	for text, want := range map[string]string{
		"":                                           "format = 1",
		"format = 2\nties = 'new'":                   "format 2 is newer",
		"format = 1\nname = 'x'":                     "command is missing",
		"format = 1\nname = 'a b'":                   "one word",
		"format = ":                                  "line 1",
		valid + "feature = []":                       `unknown key "feature"`,
		valid + "features = ['fast']":                `unknown feature "fast"`,
		valid + "ties = 'loose'":                     "stable, any or either",
		valid + "[[known_failures]]\nwhy = 'x'":      `unknown key "known_failures.why"`,
		valid + "known_failures = [{pattern = 'x'}]": "a pattern and a reason",
		valid + "known_failures = [{pattern = '(', reason = 'x'}]": "missing closing )",
	} {
		_, err := peers.Load(write(t, filepath.Join(t.TempDir(), "engine.toml"), text))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "engine.toml: ") {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestLoadRefusesAHugeFile(t *testing.T) {
	text := "format = 1\nname = 'a'\ncommand = 'true'\n" + strings.Repeat("#\n", 1<<19)
	if _, err := peers.Load(write(t, filepath.Join(t.TempDir(), "a.toml"), text)); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("got %v", err)
	}
}

// The files in testdata were written for the first release, and never change.
func TestLoadEveryReleasedFeature(t *testing.T) {
	p, err := peers.Load("testdata/format1-features.toml")
	if err != nil || len(p.Features) != 27 || p.Ties != peers.AnyTies {
		t.Errorf("got %+v, %v", p, err)
	}
}
