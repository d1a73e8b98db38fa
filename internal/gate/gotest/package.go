package gotest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// defaultBenchtime is short, because many samples close together in time say
// more than a few long ones.
const defaultBenchtime = "-test.benchtime=10ms"

// A Package is a Go package that has benchmarks.
type Package struct {
	ImportPath string
	Dir        string

	flags     testFlags
	functions map[string][]string // its benchmarks, by the package clause of their files
}

// List finds the packages with benchmarks that patterns name, as seen from dir.
// A pattern that names nothing is no error, since one side may lack a package.
func List(ctx context.Context, dir string, patterns, goTestFlags []string) ([]Package, error) {
	flags, err := splitFlags(goTestFlags)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	// -vet is the one flag of go test -c that go list refuses.
	listFlags := slices.DeleteFunc(slices.Clone(flags.build), func(flag string) bool { return strings.HasPrefix(flag, "-vet=") })
	args := slices.Concat([]string{"list", "-e", "-json=ImportPath,Dir,TestGoFiles,XTestGoFiles"}, listFlags, patterns)
	listing, err := output(command(ctx, dir, "go", args...))
	if err != nil {
		return nil, err
	}

	var packages []Package
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var listed struct {
			Package
			TestGoFiles, XTestGoFiles []string
		}
		if err := decoder.Decode(&listed); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		listed.flags = flags
		if listed.functions, err = findBenchmarks(listed.Dir, slices.Concat(listed.TestGoFiles, listed.XTestGoFiles)); err != nil {
			return nil, err
		}
		if len(listed.functions) > 0 {
			packages = append(packages, listed.Package)
		}
	}
	return packages, nil
}

// Link writes the package's test binary to path, with its functions in the
// order that layout seeds. Layout 0 is the linker's usual order.
func (p Package) Link(ctx context.Context, path string, layout int32) error {
	overlay, err := p.writeOverlay(path)
	if err != nil {
		return err
	}
	// Leaving out debugging information halves the time to link.
	ldflags := fmt.Sprintf("-ldflags=%s -s -w -randlayout=%d", p.flags.ldflags, layout)
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-o", path, "-overlay", overlay, ldflags}, p.flags.build, []string{p.ImportPath})
	cmd := command(ctx, p.Dir, "go", args...)
	keepLitterBeside(cmd, path)
	_, err = output(cmd)
	return err
}

// RunAll runs the benchmarks that match pattern, in the test binary at path.
// It returns what they printed, even if one failed.
func (p Package) RunAll(ctx context.Context, path, pattern string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := p.testCommand(ctx, path, "-test.run=^$", "-test.bench="+pattern)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := p.start(cmd); err != nil {
		return nil, err
	}
	if err := cmd.Wait(); err != nil {
		return stdout.Bytes(), fmt.Errorf("%w: %s", err, explainFailure(stdout.Bytes(), stderr.Bytes()))
	}
	return stdout.Bytes(), nil
}

// start keeps both sides of a run with -cpu 1 on the same processor. Two virtual
// processors can differ in speed, and calls between them are slow and erratic.
func (p Package) start(cmd *exec.Cmd) error {
	if slices.Contains(p.flags.run, "-test.cpu=1") {
		return startPinned(cmd)
	}
	return cmd.Start()
}

func (p Package) testCommand(ctx context.Context, path string, args ...string) *exec.Cmd {
	// In verbose output a benchmark's own printing cannot split its result line.
	cmd := command(ctx, p.Dir, path, slices.Concat(args, []string{"-test.v", defaultBenchtime}, p.flags.run)...)
	keepLitterBeside(cmd, path)
	return cmd
}

// keepLitterBeside puts cmd's temporary files in the folder of a test binary,
// so that they go with it even if the end of the budget kills cmd.
func keepLitterBeside(cmd *exec.Cmd, path string) {
	dir := filepath.Dir(path)
	cmd.Env = append(cmd.Environ(), "GOTMPDIR="+dir, "TMPDIR="+dir, "TMP="+dir)
}

// explainFailure picks the few words of a failed test binary that give the cause.
func explainFailure(stdout, stderr []byte) string {
	const maxLength = 300
	cause := stderr
	if _, crash, ok := bytes.Cut(stderr, []byte("panic: ")); ok {
		cause, _, _ = bytes.Cut(crash, []byte("\n"))
	} else if logged, failed, ok := bytes.Cut(stdout, []byte("--- FAIL: ")); ok {
		// The message of b.Fatal is on the line before.
		logged = bytes.TrimSpace(logged)
		name, _, _ := bytes.Cut(failed, []byte("\n"))
		cause = fmt.Appendf(nil, "%s: %s", name, logged[bytes.LastIndexByte(logged, '\n')+1:])
	}
	return fmt.Sprintf("%.*s", maxLength, strings.Join(strings.Fields(string(cause)), " "))
}
