package gotest

import (
	"bytes"
	"go/scanner"
	"go/token"
	"iter"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// An edit is what the change does to one package's test binary and to the files
// that it might read. All names are those of changed files.
type edit struct {
	product    []string // the code under test, and the modules that it uses
	benchmarks []string // test files, and helpers that take a *testing.B
	inputs     []string // testdata, and files that tests embed or name
	otherData  []string // any other file might be read too
	otherTests []string // test files of other packages, which cannot matter
}

// editOf sorts the changed files by what they are to p.
func (s *Sampler) editOf(p *pair) (e edit) {
	own := s.namesOf(p, func(t *target) []string { return t.ownSources })
	used := s.namesOf(p, func(t *target) []string { return t.sources })
	embedded := s.namesOf(p, func(t *target) []string { return t.embeds })
	inTests, inAll := map[string]bool{}, map[string]bool{}
	changed, listsFolders := slices.Clone(s.changed), false
	for name := range used {
		f := s.source(name)
		listsFolders = listsFolders || f.listsFolders
		for _, text := range f.strings {
			inAll[text] = true
			inTests[path.Base(text)] = inTests[path.Base(text)] || isTest(name)
		}
		if f.edited { // git sees no change in a symbolic link to a changed file
			changed = append(changed, name)
		}
	}

	for _, name := range slices.Compact(slices.Sorted(slices.Values(changed))) {
		isGo := path.Ext(name) == ".go" && !embedded[name]
		compiled := isGo && used[name]
		var kind *[]string
		switch {
		case isGo && (listsFolders || readsGoFile(inAll, name, s.source(name))) && (!compiled || !s.source(name).recoded):
			kind = &e.otherData
		case compiled && !s.source(name).recoded:
			continue
		case own[name] || isModuleFile(name):
			kind = &e.product
		case compiled && (isTest(name) || s.source(name).takesB):
			kind = &e.benchmarks
		case isTestData(name) || (!isGo && (inTests[path.Base(name)] || s.isEmbeddedByTest(p, name))):
			kind = &e.inputs
		case used[name]:
			kind = &e.product
		case isTest(name):
			kind = &e.otherTests
		case isGo:
			continue
		default:
			kind = &e.otherData
		}
		*kind = append(*kind, name)
	}
	return e
}

func (e edit) isEmpty() bool {
	return len(e.product)+len(e.benchmarks)+len(e.inputs)+len(e.otherData) == 0
}

func isTest(name string) bool     { return strings.HasSuffix(name, "_test.go") }
func isTestData(name string) bool { return strings.Contains("/"+name, "/testdata/") }

func isModuleFile(name string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"}, path.Base(name))
}

func (s *Sampler) isEmbeddedByTest(p *pair, name string) bool {
	return s.namesOf(p, func(t *target) []string { return t.testEmbeds })[name]
}

// readsGoFile reports whether a program with these strings might read a Go file
// as data, or might have the go command compile it.
func readsGoFile(texts map[string]bool, name string, f *source) bool {
	for text := range texts {
		named, _ := path.Match(path.Base(text), path.Base(name))
		switch {
		case named && strings.HasSuffix(text, ".go"), text == ".go":
			return true
		case text == "go/parser", text == "go/scanner", text == "go/format", text == "golang.org/x/tools/go/packages":
			return true
		case text == "go" && f.recoded && !isTest(name):
			return true
		}
	}
	return false
}

// namesOf returns the names of some files of p, from both sides.
func (s *Sampler) namesOf(p *pair, paths func(*target) []string) map[string]bool {
	names := map[string]bool{}
	for side, t := range p.own {
		for _, path := range paths(t) {
			if name, inside := s.trees[side].name(path); inside && (s.trees[side] != s.work || !s.isForeign(path)) {
				names[name] = true
			}
		}
	}
	return names
}

// A source is what the two versions of one Go file say.
type source struct {
	edited       bool // their bytes differ
	recoded      bool // they differ in more than spacing and plain comments
	takesB       bool
	listsFolders bool     // it has benchmarks, which may so read files that it does not name
	strings      []string // import paths included
}

var folderListers = []string{"ReadDir", "Readdir", "Readdirnames", "Walk", "WalkDir", "Glob", "DirFS"}

func (s *Sampler) source(name string) *source {
	if s.sources[name] != nil {
		return s.sources[name]
	}
	f := new(source)
	s.sources[name] = f
	if path.Ext(name) != ".go" {
		return f
	}
	var texts [2][]byte
	var code [2][]string
	for side, t := range s.trees {
		texts[side], _ = os.ReadFile(t.path(name)) // a file that one side lacks is empty there
		for kind, text := range tokens(texts[side]) {
			code[side] = append(code[side], text)
			if kind == token.STRING && !strings.Contains("/"+name, "/vendor/") {
				f.strings = append(f.strings, unquote(text))
			}
		}
		f.takesB = f.takesB || bytes.Contains(texts[side], []byte(" *testing.B"))
	}
	f.listsFolders = f.takesB && slices.ContainsFunc(slices.Concat(code[:]...), func(text string) bool { return slices.Contains(folderListers, text) })
	f.edited = !bytes.Equal(texts[0], texts[1])
	// With cgo, an ordinary comment may be C code.
	f.recoded = !slices.Equal(code[0], code[1]) || (f.edited && slices.Contains(code[0], `"C"`))
	return f
}

// tokens yields what the compiler sees of a Go file: its tokens, and those
// comments that are directives.
func tokens(text []byte) iter.Seq2[token.Token, string] {
	directive := regexp.MustCompile(`^(//([a-z0-9]+:\S|line |export |extern |\s*\+build)|/\*line )`)
	return func(yield func(token.Token, string) bool) {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, scanner.ScanComments)
		for {
			_, kind, literal := s.Scan()
			if kind.IsOperator() { // a semicolon may be written as a line end
				literal = kind.String()
			}
			if kind == token.EOF || ((kind != token.COMMENT || directive.MatchString(literal)) && !yield(kind, literal)) {
				return
			}
		}
	}
}
