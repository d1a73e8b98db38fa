package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// A program in another module gives its own engine to Main, and every command knows it.
func TestEngineFromAnotherModule(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("builds a program, and needs peak memory as Linux measures it")
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join("..", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	const module = "github.com/onesort/onesort"
	root, _ := filepath.Abs("..")
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":      strings.Replace(read("go.mod"), module, "example.com/mysort", 1) + "require " + module + " v0.0.0\nreplace " + module + " => " + root + "\n",
		"go.sum":      read("go.sum"),
		"engine.go":   strings.NewReplacer("package stable", "package main", `"stable"`, `"mine"`).Replace(read("examples/stable/stable.go")),
		"main.go":     "package main\n\nimport \"" + module + "/cli\"\n\nfunc main() { cli.Main(Engine{}) }\n",
		"visits.tsv":  "a\t2\nb\t1\n",
		"memory.toml": "[[rule]]\nmatch = \".unit:ns/op\"\nignore = true\n", // so that nothing depends on the clock
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	plain, _ := exec.LookPath("onesort")
	for _, step := range []struct{ command, want string }{
		{"go build -buildvcs=false -o mysort .", `^$`},
		{"./mysort sort --engine mine visits.tsv", `^1\tb\n2\ta\n$`},
		{"./mysort conform --engine mine --run ^core/", `(?m)^PASS`},
		{"./mysort bench --scale 0.0001 --run zipf --count 1", `rows=1k/engine=mine 1 .* peak-RSS-bytes`},
		{"./mysort pick --budget 10ms visits.tsv", `(?m)^mine .* MiB +0 B +yes$`},
		{"./mysort pick --budget 10ms --engine mine visits.tsv", `mysort sort --engine mine visits.tsv`},
		{"./mysort gate --binaries mysort mysort --scale 0.0001 --bench Sort/zipf/rows/mine --threshold 100% --policy memory.toml --verbose", `engine=mine +peak-RSS-bytes .* pass`},
		{"./mysort gate --binaries " + plain + " mysort --scale 0.0001 --bench Sort/zipf/rows/(mine|inmem) --threshold 100% --policy memory.toml --verbose", `engine=mine .* new`},
	} {
		words := strings.Fields(step.command)
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir = dir
		if words[0] != "go" {
			cmd.Env = append(cmd.Environ(), "XDG_CACHE_HOME="+dir)
		}
		if out, err := cmd.CombinedOutput(); err != nil || !regexp.MustCompile(step.want).Match(out) {
			t.Fatalf("%s: error %v, want %s in:\n%s", step.command, err, step.want, out)
		}
	}
}
