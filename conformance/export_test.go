package conformance

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onesort/onesort/job"
)

func TestPythonRunsTheExport(t *testing.T) {
	t.Parallel()
	python, err := exec.LookPath("python3")
	if err != nil || testing.Short() {
		t.Skip("needs Python, and sorts millions of rows in it")
	}
	examples, _ := filepath.Abs("../examples/python")
	runAll := func(s Suite, sorter ...string) (cases int, output string, err error) {
		dir := t.TempDir()
		if cases, err = s.Export(dir); err != nil {
			t.Fatal(err)
		}
		out, err := exec.Command(python, append([]string{filepath.Join(examples, "run_cases.py"), dir, python}, sorter...)...).CombinedOutput()
		return cases, string(out), err
	}
	n, out, err := runAll(Suite{Required: true}, filepath.Join(examples, "sorter.py"))
	if err != nil || !strings.Contains(out, fmt.Sprintf("passed %d of %[1]d required", n)) {
		t.Errorf("%v\n%s", err, out)
	}
	const copies = "import shutil, sys; shutil.copy(*sys.argv[1:])"
	if _, out, err := runAll(Suite{Match: only("core/two-rows")}, "-c", copies); err == nil || !strings.Contains(out, "wrong output") {
		t.Errorf("a sorter that only copies gave %v\n%s", err, out)
	}
}

func TestExportReadmeIsTrue(t *testing.T) {
	t.Parallel()
	for _, o := range new(job.Job).Options() {
		if name := cmp.Or(append([]string{o.Flag}, o.Settings...)...); o.Kind == job.Result && !strings.Contains(exportReadme, "`"+name+"`") {
			t.Errorf("the README does not explain the option %s", name)
		}
	}
	cases, err := loadCases(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if about := c.describe(); about.Required && (len(about.Options) > 0 || len(about.Inputs) != 1 || about.Parts > 0 || about.Fails) {
			t.Errorf("%s is required, but asks for more than the default job: %+v", c.name, about)
		}
	}
}
