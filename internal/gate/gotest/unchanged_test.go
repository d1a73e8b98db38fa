package gotest

import (
	"testing"

	"github.com/onesort/onesort/internal/gate"
)

func TestOnlyWhatCannotMatterIsUnchanged(t *testing.T) {
	const code = "package p\n\nimport \"example.com/p/dep\"\n\n// cost is what it costs.\nconst cost = dep.Cost\n\nfunc f() {}\n"
	embeds := func(name string) string {
		return "package p\n\nimport _ \"embed\"\n\n//go:embed " + name + "\nvar text string\n"
	}
	cgo := func(n string) string { return "package p\n\n// #define N " + n + "\nimport \"C\"\n" }
	says := func(text string) string { return "package p\n\nconst said = \"" + text + "\"\n" }
	commented := []string{"other/other.go", "// A comment.\npackage other\n"}

	for _, c := range []struct {
		name          string
		before, after []string
		unchanged     bool
	}{
		{"comments and spacing", nil, []string{"p.go", "// Package p.\npackage p;import \"example.com/p/dep\"\nconst cost=dep.Cost /* ! */\nfunc f() {}"}, true},
		{"a comment in a test", nil, []string{"p_test.go", "// A comment.\n" + bench("", "cost")}, true},
		{"a package that is not imported", nil, []string{"other/other.go", "package other\n\nvar X int\n"}, true},
		{"a dependency's tests", nil, []string{"dep/dep_test.go", "package dep\n"}, true},

		{"a directive", nil, []string{"p.go", code[:len(code)-len("func f() {}\n")] + "//go:noinline\nfunc f() {}\n"}, false},
		{"a build constraint", []string{"q.go", "package p\n"}, []string{"q.go", "//go:build never\n\npackage p\n"}, false},
		{"a cgo preamble", []string{"c.go", cgo("1")}, []string{"c.go", cgo("2")}, false},
		{"assembly", []string{"a.s", "// one\n"}, []string{"a.s", "// two\n"}, false},
		{"a dependency", nil, []string{"dep/dep.go", "package dep\n\nconst Cost = 2\n"}, false},
		{"a file that git ignores", []string{".gitignore", "gen.go\n"}, []string{"dep/gen.go", "package dep\n\nvar X int\n"}, false},
		{"go.mod", nil, []string{"go.mod", "module example.com/p\n\ngo 1.21\n"}, false},
		{"an embedded file", []string{"e.go", embeds("e.txt"), "e.txt", "1"}, []string{"e.txt", "2"}, false},
		{"a comment in an embedded Go file", []string{"e.go", embeds("other")}, commented, false},
		{"a comment in a Go file that is named", []string{"s.go", says("other/other.go")}, commented, false},
		{"a comment in a Go file that is matched", []string{"s.go", says("*/*.go")}, commented, false},
		{"a comment in a folder that a benchmark lists", []string{"b_test.go", "package p\n\nfunc read(b *testing.B) { os.ReadDir(dir) }\n"}, commented, false},
		{"a package that a test might compile", []string{"s.go", says("go")}, []string{"other/other.go", "package other\n\nvar X int\n"}, false},
		{"a comment in testdata", []string{"testdata/a.go", "package a\n"}, []string{"testdata/a.go", "package a // !\n"}, false},
		{"a data file far away", []string{"../data/words", "a"}, []string{"../data/words", "b"}, false},
		{"a new data file", nil, append([]string{"words", "a"}, commented...), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("CGO_ENABLED", "1") // nothing is compiled
			r := newModule(t, append([]string{"p.go", code, "dep/dep.go", "package dep\n\nconst Cost = 1\n", "other/other.go", "package other\n"}, c.before...)...)
			r.writeAll(c.after...)
			r.git("add", "--intent-to-add", ".")
			s, err := newSampler(t.Context(), r.config())
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			targets, err := s.checkOut(t.Context(), r.config())
			if err != nil {
				t.Fatal(err)
			}
			if e := s.editOf(pairUp(targets)[0]); e.isEmpty() != c.unchanged {
				t.Errorf("unchanged is %v: %+v", e.isEmpty(), e)
			}
		})
	}
}

func TestAnUnchangedPackagePassesWithoutRunning(t *testing.T) {
	r := newModule(t, "p_test.go", bench("", "crash[0]")+"var crash []int")
	r.setCost("100 // a comment")
	r.expect(r.config(), "unchanged, so not measured: example.com/p\nPASS: 1 package unchanged\n")

	config := r.config()
	config.Selection, _ = gate.ParseSelection("Cost|Typo")
	r.expect(config, noAnswer, `no benchmark matches "Typo"`)
}
