package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/internal/gate"
	"github.com/onesort/onesort/internal/gate/gotest"
)

// tenBenchmarks are three shapes of data on each engine, and one text key.
const tenBenchmarks = "Sort/shape=(zipf|uniform|sku)/rows=100k/engine=|Sort/shape=sku/rows=100k/key=text/engine=parallel"

// layouts is how many each build has. Rounds take them in turn.
const layouts = 24

// The builds, each a branch of the clone.
const (
	base      = "base"
	movedCode = "moved-code"
	movedData = "moved-data"
	slower5   = "slower-5"
	slower10  = "slower-10"
)

var (
	harmless = []string{base, movedCode, movedData}
	builds   = append(slices.Clone(harmless), slower5, slower10)
)

// An edit inserts a statement at the first line that holds anchor, and adds a
// file with what that statement needs.
type edit struct {
	file, anchor, statement string
	newFile, source         string
}

func editJob(statement, source string) edit {
	return edit{"job/run.go", "func (j Job) Run(", statement, "job/edit.go", "package job\n\n" + source}
}

// The harmless edits do next to no work, but move what does.
var (
	moveCode = editJob("if j.Partitions == -12345 { describe(j) }", `import ("fmt"; "go/token"; "text/scanner")

func describe(j Job) { fmt.Println(new(scanner.Scanner).Scan(), token.Lookup(j.Output)) }
`)
	moveData = editJob("history[len(j.Inputs)%len(history)] = make([]byte, 1000)", `var (
	history [1237][]byte
	Ballast = make([]byte, 70_000)
)
`)
)

// plantWork adds a chain of hashes to each iteration of each benchmark.
func plantWork(hashes map[string]int) edit {
	return edit{
		"bench/enginebench/enginebench.go", "for b.Loop() {", "plantedWork(b.Name())",
		"bench/enginebench/edit.go", fmt.Sprintf(`package enginebench

import "crypto/sha256"

var (
	hashes = %#v
	digest [sha256.Size]byte
)

func plantedWork(name string) {
	for range hashes[name] {
		digest = sha256.Sum256(digest[:])
	}
}
`, hashes),
	}
}

func (l *lab) git(ctx context.Context, args ...string) error {
	identity := []string{"-c", "user.name=evaluate", "-c", "user.email=evaluate@localhost"}
	return execute(ctx, l.path("clone"), "git", append(identity, args...)...)
}

func (l *lab) benchmarks(ctx context.Context) (gotest.Package, error) {
	packages, err := gotest.List(ctx, l.path("clone"), []string{"./bench"}, l.flags)
	if err != nil || len(packages) != 1 {
		return gotest.Package{}, errors.Join(errors.New("found no benchmarks in the clone"), err)
	}
	return packages[0], nil
}

func (l *lab) binary(build string, layout int) string {
	return l.path("bin", fmt.Sprintf("%d-%02d.test.exe", slices.Index(builds, build), layout))
}

func (l *lab) prepare(ctx context.Context) error {
	if err := os.MkdirAll(l.path("bin"), 0o755); err != nil {
		return err
	}
	if err := execute(ctx, ".", "git", "clone", ".", l.path("clone")); err != nil {
		return err
	}
	if err := l.git(ctx, "switch", "-C", base); err != nil {
		return err
	}
	return l.linkBuild(ctx, base, 0)
}

func (l *lab) plant(ctx context.Context) error {
	pkg, err := l.benchmarks(ctx)
	if err != nil {
		return err
	}
	var timings gate.Results
	for range 15 {
		text, err := pkg.RunAll(ctx, l.binary(base, 0), tenBenchmarks)
		if err != nil {
			return err
		}
		timings.Parse(base, text)
	}
	perHash := secondsPerHash()
	workFor := func(share float64) edit {
		hashes := map[string]int{}
		for _, b := range timings.Benchmarks() {
			name, _ := b.SplitName()
			hashes["Benchmark"+name] = int(share * timings.Sample(b)[seconds] / perHash)
		}
		return plantWork(hashes)
	}
	for build, e := range map[string]edit{movedCode: moveCode, movedData: moveData, slower5: workFor(0.05), slower10: workFor(0.1)} {
		if err := l.commit(ctx, build, e); err != nil {
			return fmt.Errorf("%s: %w", build, err)
		}
	}
	return nil
}

func secondsPerHash() float64 {
	const hashes = 2_000_000
	var digest [sha256.Size]byte
	start := time.Now()
	for range hashes {
		digest = sha256.Sum256(digest[:])
	}
	return time.Since(start).Seconds() / hashes
}

func (l *lab) commit(ctx context.Context, build string, e edit) error {
	if err := l.git(ctx, "switch", "-C", build, base); err != nil {
		return err
	}
	source, err := os.ReadFile(l.path("clone", e.file))
	if err != nil {
		return err
	}
	lines := strings.Split(string(source), "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, e.anchor) })
	if at < 0 {
		return fmt.Errorf("%s no longer holds %q", e.file, e.anchor)
	}
	return errors.Join(
		os.WriteFile(l.path("clone", e.file), []byte(strings.Join(slices.Insert(lines, at+1, e.statement), "\n")), 0o644),
		os.WriteFile(l.path("clone", e.newFile), []byte(e.source), 0o644),
		l.git(ctx, "add", "."),
		l.git(ctx, "commit", "-m", build),
	)
}

func (l *lab) link(ctx context.Context) error {
	for _, build := range builds {
		if err := l.linkBuild(ctx, build, layouts); err != nil {
			return err
		}
	}
	if !l.hasTime() {
		fmt.Println("out of time; run link again")
	}
	return nil
}

// linkBuild links the layouts up to last that are still missing.
// Layout 0 is the linker's usual one, and no two builds share any other.
func (l *lab) linkBuild(ctx context.Context, build string, last int) error {
	if err := l.git(ctx, "switch", build); err != nil {
		return err
	}
	pkg, err := l.benchmarks(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for layout := 0; layout <= last && l.hasTime(); layout++ {
		path := l.binary(build, layout)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			seed := layout * (1 + 1000*slices.Index(builds, build))
			group.Go(func() error { return pkg.Link(ctx, path, int32(seed)) })
		}
	}
	return group.Wait()
}
