package gotest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/onesort/onesort/internal/gate"
)

// bench returns a test file whose benchmark reports the expression cost.
func bench(imports, cost string) string {
	return "package p\n\nimport (\"testing\"; " + imports + ")\n\nfunc BenchmarkCost(b *testing.B) { b.ReportMetric(float64(" + cost + "), \"ns/op\") }\n"
}

// newModule commits a module in which the constant cost is 100, with more files
// as pairs of name and text. $DIR in them is the module's folder.
func newModule(t *testing.T, files ...string) fixture {
	r := emptyRepository(t)
	r.write("go.mod", "module example.com/p\n\ngo 1.24\n")
	r.write("p_test.go", bench("", "cost"))
	r.setCost("100")
	r.writeAll(files...)
	r.commit()
	return r
}

func (r fixture) writeAll(files ...string) {
	for i := 0; i < len(files); i += 2 {
		r.write(files[i], strings.ReplaceAll(files[i+1], "$DIR", filepath.ToSlash(filepath.Join(r.dir, "module"))))
	}
}

// oneLayout saves the time of linking, for benchmarks that report constants.
type oneLayout struct{ *Sampler }

func (oneLayout) NextLayout(context.Context, []gate.Benchmark) error { return nil }

// judge returns the gate's report, or its error, as text.
func (r fixture) judge(config Config) string {
	policy, err := gate.ReadPolicy(filepath.Join(config.Dir, "policy.toml"))
	if err != nil {
		policy.Threshold = gate.DefaultThreshold
	}
	sampler, err := Build(r.Context(), config)
	if err != nil {
		return "ERROR: " + err.Error()
	}
	defer sampler.Close()
	report, err := gate.Run(r.Context(), oneLayout{sampler}, gate.Options{Policy: policy, Budget: time.Hour})
	if err != nil {
		return "ERROR: " + err.Error()
	}
	return report.Text(true)
}

func (r fixture) expect(config Config, mentions ...string) {
	r.Helper()
	got := r.judge(config)
	for _, want := range mentions {
		if !strings.Contains(got, want) {
			r.Errorf("want %q in\n%s", want, got)
		}
	}
}

const (
	slower   = "package p\n\nconst cost = 300\n"
	regress  = "REGRESSION: "
	noAnswer = "CANNOT JUDGE: "

	usesLibrary = "module example.com/p\n\ngo 1.24\n\nrequire example.com/lib v0.0.0\n\nreplace example.com/lib => "
)

var library = []string{
	"lib/go.mod", "module example.com/lib\n\ngo 1.24\n",
	"lib/lib.go", "package lib\n\nconst Cost = 100\n",
	"p_test.go", bench(`"example.com/lib"`, "lib.Cost"),
}

var slowerLibrary = []string{"lib/lib.go", "package lib\n\nconst Cost = 300\n"}

func TestASlowerChangeNeverPasses(t *testing.T) {
	const readsInput = "cost * len(read())"
	reader := func(name string) []string {
		return []string{name, "0123456789", "p_test.go", bench(`"os"`, readsInput) +
			`func read() []byte { text, _ := os.ReadFile("` + name + `"); return text }`}
	}
	helper := func(size string) string {
		return "package helper\n\nimport \"testing\"\n\nfunc Size(b *testing.B) int { return " + size + " }\n"
	}
	const other = "package p\n\nimport \"testing\"\n\nfunc BenchmarkOther(b *testing.B) { b.ReportMetric(1, \"ns/op\") }\n"
	const renames = "[[rule]]\nmatch = '.name:Cost'\nrenamed = 'Price'\n"
	renamed := strings.Replace(bench("", "cost"), "Cost", "Price", 1)
	const workspace = "go 1.24\n\nuse (\n\t.\n\t./lib\n)\n"

	for _, c := range []struct {
		name          string
		before, after []string
		want          []string
	}{
		{
			"printing with no line end",
			[]string{"o_test.go", other, "p_test.go", bench(`"fmt"`, "cost + talk()") + `func talk() int { fmt.Print("loading... "); return 0 }`},
			[]string{"p.go", slower}, []string{regress, "+200.0%"},
		},
		{
			"a TestMain that runs nothing",
			[]string{"o/o_test.go", other, "p_test.go", bench("", "cost") + "func TestMain(*testing.M) {}"},
			[]string{"p.go", slower}, []string{noAnswer, "never ran BenchmarkCost"},
		},
		{
			"a benchmark that ends the process",
			[]string{"o_test.go", other, "p_test.go", bench(`"syscall"`, "quit()") + "func quit() int { syscall.Exit(0); return 0 }"},
			[]string{"p.go", slower}, []string{noAnswer, "stopped (exit status 0) in BenchmarkCost"},
		},
		{
			"a panic on the new side",
			[]string{"p.go", "package p\n\nvar costs = []int{1}\n", "p_test.go", bench("", "costs[0]")},
			[]string{"p.go", "package p\n\nvar costs []int\n"}, []string{noAnswer, "in BenchmarkCost", "index out of range", "p_test.go:5", "Cost: the new side failed"},
		},
		{
			"a smaller input",
			[]string{"p_test.go", bench("", "cost * 100")},
			[]string{"p.go", slower, "p_test.go", bench("", "cost")}, []string{regress, "+200.0%", "the old side's module/p_test.go"},
		},
		{"a smaller file in testdata", reader("testdata/in"), []string{"p.go", slower, "testdata/in", "0"}, []string{regress, "+200.0%"}},
		{"a smaller file that the benchmark names", reader("in.txt"), []string{"p.go", slower, "in.txt", "0"}, []string{regress, "+200.0%"}},
		{"only the data grows", reader("testdata/in"), []string{"testdata/in", strings.Repeat("0", 20)}, []string{regress, "+100.0%"}},
		{
			"a smaller input in a helper package",
			[]string{"helper/h.go", helper("100"), "p_test.go", bench(`"example.com/p/helper"`, "cost * helper.Size(b)")},
			[]string{"p.go", slower, "helper/h.go", helper("1")}, []string{regress, "+200.0%"},
		},
		{
			"only the new benchmark builds on both sides",
			[]string{"p.go", "package p\n\nconst cost, size = 100, 100\n", "p_test.go", bench("", "cost * size")},
			[]string{"p.go", slower, "p_test.go", bench("", "cost")}, []string{regress, "+200.0%", "the new side's module/p_test.go"},
		},
		{
			"neither benchmark builds on both sides",
			[]string{"o/o_test.go", other},
			[]string{"p.go", "package p\n\nconst price = 1\n", "p_test.go", bench("", "price")}, []string{noAnswer, "cannot compare Cost", "undefined: cost"},
		},
		{
			"a deleted benchmark",
			[]string{"o_test.go", other},
			[]string{"p.go", slower, "p_test.go", "package p\n"}, []string{noAnswer, "gone from the new side"},
		},
		{
			"a renamed benchmark",
			[]string{"policy.toml", renames},
			[]string{"p.go", slower, "p_test.go", renamed}, []string{"REGRESSION: 1 regressed, 2 passed\n"},
		},
		{
			"a renamed benchmark whose old code no longer builds",
			[]string{"policy.toml", renames, "p.go", "package p\n\nconst cost, one = 100, 1\n", "p_test.go", bench("", "cost * one")},
			[]string{"p.go", slower, "p_test.go", renamed}, []string{"REGRESSION: 1 regressed, 2 passed\n"},
		},
		{
			"a replace into the work tree",
			append([]string{"go.mod", usesLibrary + "$DIR/lib\n"}, library...), slowerLibrary, []string{regress, "+200.0%"},
		},
		{"an untracked go.work", library, append([]string{"go.work", workspace}, slowerLibrary...), []string{regress, "+200.0%"}},
		{
			"a new allocation",
			[]string{"p.go", "package p\n\nvar kept *int\n\nfunc f() {}\n", "p_test.go", bench("", "loop(b)") + "func loop(b *testing.B) int { for range b.N { f() }; return 1 }"},
			[]string{"p.go", "package p\n\nvar kept *int\n\nfunc f() { kept = new(int) }\n"}, []string{regress, "allocs/op"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newModule(t, c.before...)
			r.writeAll(c.after...)
			r.expect(r.config(), c.want...)
		})
	}
}

func TestAnExportedGOWORKServesEachSideItsOwnCode(t *testing.T) {
	r := newModule(t, library...)
	r.writeAll(slowerLibrary...)
	path, module := filepath.Join(t.TempDir(), "go.work"), filepath.ToSlash(filepath.Join(r.dir, "module"))
	if err := os.WriteFile(path, []byte("go 1.24\nuse "+module+"\nuse "+module+"/lib\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOWORK", path)
	r.expect(r.config(), regress, "+200.0%")
}

func TestALinkIntoTheWorkTreeIsRefused(t *testing.T) {
	r := newModule(t, "cost.txt", slower)
	link := filepath.Join(r.dir, "module", "p.go")
	if os.Remove(link); os.Symlink(filepath.Join(r.dir, "module", "cost.txt"), link) != nil {
		t.Skip("cannot make a symbolic link")
	}
	r.commit()
	r.write("cost.txt", "package p\n\nconst cost = 900\n")
	r.expect(r.config(), "ERROR: building the old side", "module/cost.txt from the work tree")
}

func TestBothSidesHaveSourcePathsOfOneLength(t *testing.T) {
	const path = "func path() string { _, file, _, _ := runtime.Caller(0); return file }"
	r := newModule(t, "p_test.go", bench(`"runtime"`, "len(path())")+path)
	r.setCost("101")
	config := r.config()
	r.write("policy.toml", "threshold = '0%'")
	r.expect(config, "PASS: 3 passed\n")
	r.write("p_test.go", bench(`"runtime"`, "1+len(path())")+path)
	r.expect(config, "PASS: 3 passed\n")
}

func TestGoTestsOwnFlagsStillApply(t *testing.T) {
	r := newModule(t, "p_test.go", bench(`"runtime"`, "cost * runtime.GOMAXPROCS(0)")+"func BenchmarkBroken(b *testing.B) { b.Fatal() }")
	r.setCost("101")
	config := r.config()
	config.Flags = []string{"-skip", "Broken", "-cpu", "1,3", "-count", "5", "-benchtime", "1x"}
	r.expect(config, "PASS: 6 passed", "100.0n", "300.0n")
}

func TestWhatWasAskedForMustExist(t *testing.T) {
	r := newModule(t)
	r.write("report.md", "an untracked file is no change")
	r.expect(r.config(), "ERROR: there is no change to judge", "--base HEAD~1")

	r.setCost("101")
	config := r.config()
	for _, typo := range []string{"./parsr", "./parsr/...", "example.com/p/parsr"} {
		config.Packages = []string{"./", typo}
		r.expect(config, "ERROR: "+typo+" matches no package")
	}
}
