package gotest

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/internal/gate"
)

// hook holds the files that the gate adds to package testing.
//
//go:embed _hook/*.go
var hook embed.FS

// wrapped are the methods of testing.B that the hook takes the place of.
var wrapped = []string{"run", "run1", "StartTimer", "StopTimer", "ResetTimer", "Elapsed"}

// A toolchain is an installation of Go, with the hook laid over it. Nothing is
// written there: go's -overlay flag makes the compiler read other files.
type toolchain struct{ root, overlay string }

// toolchainOf returns the toolchain that the go command chooses in t.
func (s *Sampler) toolchainOf(ctx context.Context, t *tree) (*toolchain, error) {
	root, err := output(ctx, s.goCommand(t, "env", "GOROOT"))
	if err != nil || s.toolchains[root] != nil {
		return s.toolchains[root], err
	}
	dir, err := os.MkdirTemp(s.scratch, "toolchain")
	if err != nil {
		return nil, err
	}
	tools := &toolchain{root: root, overlay: filepath.Join(dir, "overlay.json")}
	s.toolchains[root] = tools
	// Go downloads newer toolchains into the module cache, which takes no overlay.
	if _, cached := (&tree{root: s.goEnv.GOMODCACHE}).name(root); cached {
		tools.root = filepath.Join(dir, "go")
		if err := os.CopyFS(tools.root, os.DirFS(root)); err != nil {
			return nil, err
		}
	}
	return tools, tools.writeOverlay(dir)
}

func (t *toolchain) writeOverlay(dir string) error {
	testing := filepath.Join(t.root, "src", "testing")
	text, err := os.ReadFile(filepath.Join(testing, "benchmark.go"))
	if err != nil {
		return err
	}
	source := string(text)
	for _, method := range wrapped {
		const declaration = "\nfunc (b *B) "
		if !strings.Contains(source, declaration+method+"(") {
			return fmt.Errorf("the gate does not know the testing package in %s: it has no method %s", t.root, method)
		}
		source = strings.Replace(source, declaration+method+"(", declaration+"go"+strings.ToUpper(method[:1])+method[1:]+"(", 1)
	}

	if err := os.CopyFS(dir, hook); err != nil {
		return err
	}
	replace := map[string]string{filepath.Join(testing, "benchmark.go"): filepath.Join(dir, "benchmark.go")}
	names, _ := fs.Glob(hook, "_hook/*.go")
	for _, name := range names {
		replace[filepath.Join(testing, "gate_"+filepath.Base(name))] = filepath.Join(dir, name)
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	return errors.Join(err, os.WriteFile(filepath.Join(dir, "benchmark.go"), []byte(source), 0o600), os.WriteFile(t.overlay, overlay, 0o600))
}

// link writes the test binaries of some programs, with their functions in a new
// random order. One seed serves all: where the sides have the same functions,
// they then have the same luck.
func (s *Sampler) link(ctx context.Context, programs ...*program) error {
	seed := 1 + rand.Int32N(math.MaxInt32-1)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range programs {
		group.Go(func() error {
			// Leaving out debugging information halves the time to link.
			ldflags := fmt.Sprintf("-ldflags=%s -s -w -randlayout=%d", s.flags.ldflags, seed)
			args := []string{"test", "-c", "-vet=off", "-o", p.binary, "-overlay", p.tools.overlay, ldflags}
			cmd := s.goCommand(p.tree, slices.Concat(args, s.flags.build, []string{p.importPath})...)
			cmd.Path = filepath.Join(p.tools.root, "bin", filepath.Base(cmd.Path))
			cmd.Env = append(cmd.Env, "GOROOT="+p.tools.root, "GOTOOLCHAIN=local")
			if _, err := output(ctx, cmd); err != nil {
				return &gate.BuildError{Side: p.side, Err: err}
			}
			return nil
		})
	}
	return group.Wait()
}
