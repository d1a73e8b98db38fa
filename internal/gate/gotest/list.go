package gotest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A listed package is one entry of go list -deps -test.
type listed struct {
	ImportPath, Dir, ForTest string
	Standard                 bool
	Match, Deps              []string

	GoFiles, CgoFiles, CFiles, CXXFiles, HFiles, SFiles, SysoFiles, EmbedFiles []string
	TestGoFiles, XTestGoFiles, TestEmbedFiles, XTestEmbedFiles                 []string
}

const listedFields = "ImportPath,Dir,ForTest,Standard,Match,Deps," +
	"GoFiles,CgoFiles,CFiles,CXXFiles,HFiles,SFiles,SysoFiles,EmbedFiles,TestGoFiles,XTestGoFiles,TestEmbedFiles,XTestEmbedFiles"

// A target is a package that was asked for, as one tree has it.
type target struct {
	importPath, dir string
	patterns        []string // those that name it
	functions       []string // the names of its benchmark functions, without "Benchmark"

	// The paths of the files that are compiled or embedded, apart from the
	// standard library's: into the package itself, and into its test binary.
	ownSources, sources []string
	embeds, testEmbeds  []string // those that are embedded; and by its test files
}

// goCommand returns a go command that runs in the gate's folder of t.
func (s *Sampler) goCommand(t *tree, args ...string) *exec.Cmd {
	cmd := command(t.path(s.repo.prefix), "go", args...)
	cmd.Env = append(cmd.Environ(), "GOWORK="+t.gowork)
	keepLitterIn(cmd, s.scratch)
	return cmd
}

// list finds the packages that patterns name. A pattern that names nothing is
// no error here, since one side may lack a package.
func (s *Sampler) list(ctx context.Context, t *tree, patterns []string) ([]*target, error) {
	if _, err := os.Stat(t.path(s.repo.prefix)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	// -vet is the one flag of go test -c that go list refuses.
	flags := slices.DeleteFunc(slices.Clone(s.flags.build), func(flag string) bool { return strings.HasPrefix(flag, "-vet=") })
	args := slices.Concat([]string{"list", "-e", "-deps", "-test", "-json=" + listedFields}, flags, patterns)
	listing, err := output(ctx, s.goCommand(t, args...))
	if err != nil {
		return nil, err
	}

	packages := map[string]*listed{}
	var named []*listed
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		p := new(listed)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		packages[p.ImportPath] = p
		if len(p.Match) > 0 && p.ForTest == "" && len(p.GoFiles)+len(p.CgoFiles)+len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 {
			named = append(named, p)
		}
	}

	var targets []*target
	for _, p := range named {
		functions, err := findBenchmarks(p.Dir, slices.Concat(p.TestGoFiles, p.XTestGoFiles))
		if err != nil {
			return nil, err
		}
		found := &target{importPath: p.ImportPath, dir: p.Dir, patterns: p.Match, functions: functions}
		if test := packages[p.ImportPath+".test"]; test != nil {
			found.ownSources = pathsOf(packages, append(p.Deps, p.ImportPath), (*listed).sources)
			found.sources = pathsOf(packages, test.Deps, (*listed).sources)
			found.embeds = pathsOf(packages, test.Deps, func(p *listed) []string { return p.EmbedFiles })
		}
		for _, name := range slices.Concat(p.TestEmbedFiles, p.XTestEmbedFiles) {
			found.testEmbeds = append(found.testEmbeds, filepath.Join(p.Dir, name))
		}
		targets = append(targets, found)
	}
	return targets, nil
}

func (p *listed) sources() []string {
	return slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.CXXFiles, p.HFiles, p.SFiles, p.SysoFiles, p.EmbedFiles)
}

// pathsOf returns some files of each package outside the standard library.
func pathsOf(packages map[string]*listed, importPaths []string, files func(*listed) []string) []string {
	var paths []string
	for _, importPath := range importPaths {
		if p := packages[importPath]; p != nil && !p.Standard {
			for _, name := range files(p) {
				paths = append(paths, filepath.Join(p.Dir, name))
			}
		}
	}
	return paths
}

func findBenchmarks(dir string, files []string) ([]string, error) {
	var functions []string
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && isBenchmark(f.Name.Name) {
				functions = append(functions, strings.TrimPrefix(f.Name.Name, "Benchmark"))
			}
		}
	}
	return functions, nil
}

// isBenchmark is go test's rule.
func isBenchmark(name string) bool {
	rest, ok := strings.CutPrefix(name, "Benchmark")
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(next)
}

// cleanPatterns spells patterns as go list reports them. Paths become relative
// to dir, or else they would name the work tree's package on both sides.
func cleanPatterns(dir string, patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return []string{"./..."}, nil
	}
	cleaned := make([]string, len(patterns))
	for i, pattern := range patterns {
		if strings.HasPrefix(pattern, ".") {
			pattern = filepath.Join(dir, pattern)
		}
		cleaned[i] = path.Clean(pattern)
		if filepath.IsAbs(pattern) {
			folder, wildcard, isWild := strings.Cut(pattern, "...")
			if pattern = resolve(pattern); isWild && os.IsPathSeparator(folder[len(folder)-1]) {
				pattern = filepath.Join(resolve(folder), "..."+wildcard)
			}
			relative, err := filepath.Rel(dir, pattern)
			if err != nil {
				return nil, err
			}
			cleaned[i] = strings.TrimSuffix("./"+filepath.ToSlash(relative), "/.")
		}
	}
	return cleaned, nil
}
