package gotest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/internal/gate"
)

// The benchmarks report a constant in place of their time, so that no test
// depends on the clock.
const benchmarks = `//go:build tagged

package p

import (
	"fmt"
	"os"
	"reflect"
	"testing"
)

func BenchmarkCost(b *testing.B) {
	b.Run("a+b (size)/n-10", func(b *testing.B) { fmt.Print("chatter\n"); b.ReportMetric(cost, "ns/op") })
	b.Run("fixed", func(b *testing.B) {
		log, _ := os.OpenFile(os.Getenv("ADDRESSES"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprintln(log, reflect.ValueOf(fmt.Sprint).Pointer()-reflect.ValueOf(os.Getenv).Pointer())
		b.ReportMetric(7, "ns/op")
	})
}

func BenchmarkBroken(b *testing.B) { b.Fatal("out of cheese") }
`

// This one, in the external test package, survives only the survey.
const crashing = `package p_test

import "testing"

var runs int

func BenchmarkCrash(b *testing.B) {
	if runs++; runs > 4 {
		panic("out of crackers")
	}
}
`

type fixture struct {
	*testing.T
	dir string
}

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	m.Run()
}

func emptyRepository(t *testing.T) fixture {
	if _, err := exec.LookPath("git"); err != nil || testing.Short() {
		t.Skip("runs git and the compiler")
	}
	r := fixture{t, t.TempDir()}
	r.git("init", "--initial-branch=main")
	return r
}

// newRepository returns a repository with a module in its folder "module".
func newRepository(t *testing.T) fixture {
	r := emptyRepository(t)
	r.write("go.mod", "module example.com/p\n")
	r.write("p_test.go", benchmarks)
	r.write("x_test.go", crashing)
	r.setCost("100")
	r.commit()
	return r
}

func (r fixture) git(args ...string) {
	r.Helper()
	args = append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)
	if _, err := output(r.Context(), command(r.dir, "git", args...)); err != nil {
		r.Fatal(err)
	}
}

func (r fixture) commit() {
	r.git("add", ".")
	r.git("commit", "-m", "edit")
}

func (r fixture) write(name, text string) {
	path := filepath.Join(r.dir, "module", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
}

func (r fixture) setCost(cost string) { r.write("p.go", "package p\n\nconst cost = "+cost+"\n") }

func (r fixture) snapshot() map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(path)
			files[path] = string(content)
		}
		return err
	})
	if err != nil {
		r.Fatal(err)
	}
	return files
}

func (r fixture) config() Config {
	return Config{Dir: filepath.Join(r.dir, "module"), Base: "main", Flags: []string{"-tags", "tagged", "-benchtime", "1x", "-cpu", "1"}}
}

func TestAWorkTreeAgainstItsMergeBase(t *testing.T) {
	r := newRepository(t)
	r.git("branch", "feature")
	r.setCost("500") // main moves on; the feature is not to be judged against that
	r.commit()
	r.git("checkout", "feature")
	r.setCost("120") // not committed
	before := r.snapshot()

	addresses, scratch := filepath.Join(t.TempDir(), "addresses"), t.TempDir()
	t.Setenv("ADDRESSES", addresses)
	t.Setenv("TMPDIR", scratch)
	config := r.config()
	config.Packages = []string{config.Dir} // an absolute path must not name the work tree on both sides
	sampler, err := Build(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	report, err := gate.Run(t.Context(), sampler, gate.Options{Policy: gate.Policy{Threshold: 0.05}, Budget: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	if err := sampler.Close(); err != nil {
		t.Error(err)
	}

	for _, want := range []string{"+20.0%",
		"1 regressed, 3 undecided, 5 passed", "failed in BenchmarkBroken", "out of cheese",
		"Crash: the", "stopped (exit status 2) in BenchmarkCrash", "panic: out of crackers", "x_test.go:9",
	} {
		if !strings.Contains(report.Text(true), want) {
			t.Errorf("want %q in\n%s", want, report.Text(true))
		}
	}
	if diff := cmp.Diff(before, r.snapshot()); diff != "" {
		t.Errorf("the repository changed:\n%s", diff)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	log, _ := os.ReadFile(addresses)
	layouts := map[string]bool{}
	for _, distance := range strings.Fields(string(log)) {
		layouts[distance] = true
	}
	if len(layouts) < 5 {
		t.Errorf("ran in %d layouts, want a new one for each value", len(layouts))
	}
}

func TestBuildErrorsNameTheCause(t *testing.T) {
	r := newRepository(t)
	config := r.config()
	config.Base = "no-such-ref"
	if _, err := Build(t.Context(), config); err == nil || !strings.Contains(err.Error(), `no merge base with "no-such-ref"`) {
		t.Errorf("got %v", err)
	}
	r.setCost("oops")
	if _, err := Build(t.Context(), r.config()); err == nil || !strings.Contains(err.Error(), "undefined: oops") {
		t.Errorf("got %v", err)
	}
}

func TestSplitFlags(t *testing.T) {
	got, err := splitFlags(strings.Fields("-tags a,b -benchmem --cpu 1,2 -test.benchtime=1s -ldflags -X=a=b -race -run x -args -mine"))
	want := testFlags{
		build:   []string{"-tags", "a,b", "-race"},
		ldflags: "-X=a=b",
		run:     []string{"-test.benchmem", "-test.cpu=1,2", "-mine"},

		sampleTime: time.Second, severalCPUs: true,
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(want)); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	for _, bad := range []string{"-benchtime", "-benchtime=0x", "-bench=."} {
		if _, err := splitFlags([]string{bad}); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}
