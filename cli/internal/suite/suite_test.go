package suite

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/job"
)

func workloadsOf(t *testing.T, flags string) []Workload {
	t.Helper()
	workloads, err := parseWorkloads(strings.Fields(flags))
	if err != nil {
		t.Fatalf("%s: %v", flags, err)
	}
	return workloads
}

func TestNames(t *testing.T) {
	for flags, want := range map[string]string{
		"--shape sku --rows 1500 --seed 2 --form gzip --key-type text": "shape=sku/rows=1500/seed=2/form=gzip/key=text",
		"--input data/visits-2024 --workers 16 --memory 1G":            "input=visits_2024/memory=1G/workers=16",
		"--input a --value 3 --compress-spills -D io.sort.factor=4":    "input=a/value=3/compress-spills=true/spill.factor=4",
		"--rows 1 --pipe none,in --form plain":                         "shape=zipf/rows=1 shape=zipf/rows=1/pipe=in",
	} {
		var names []string
		for _, w := range workloadsOf(t, flags) {
			names = append(names, strings.TrimPrefix(w.Name(), "Sort/"))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %s, want %s", flags, got, want)
		}
	}
}

// Each name in the released results must still be the name of the same job.
func TestReleasedNamesKeepTheirMeaning(t *testing.T) {
	run, err := results.ReadFile("../../../bench/results/testdata/released.txt")
	if err != nil {
		t.Fatal(err)
	}
	toFlags := strings.NewReplacer("Sort", "", "/key=", " --key-type=", "/order=", " --", "/keep=", " --keep-", "/", " --")
	for _, released := range run.Workloads {
		w := workloadsOf(t, toFlags.Replace(released.Name))[0]
		if w.Name() != released.Name || w.Title() != released.Title || w.Data.Rows != released.Rows || w.Options.Memory != released.Memory {
			t.Errorf("%+v has become %s (%s)", released, w.Name(), w.Title())
		}
	}
	if got := workloadsOf(t, "--key-type text")[0].Job("in", "").Args(job.Result); strings.Join(got, " ") != "--key=1 --key-type=text" {
		t.Errorf("key=text on generated data runs %q", got)
	}
}

func TestBadWorkloads(t *testing.T) {
	many := strings.Repeat("1,", 99) + "1"
	for flags, want := range map[string]string{
		"--input a/visits --input b/visits":     "the same name",
		"--rows " + many + " --workers " + many: "at most 5000 cases",
		"--workers 0":                           `--workers "0": want a whole number from 1`,
		"--form zip":                            "want one of",
		"--output out":                          "unknown flag",
		"--keep-line --reduce count":            "--keep-line",
		"zipf":                                  "not a flag",
	} {
		if _, err := parseWorkloads(strings.Fields(flags)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: error %v, want %q", flags, err, want)
		}
	}
}

const example = `format = 1
[[cases]]
workloads = ["--rows 1k,20M"]
programs = ["auto", "copy"]

[[target]]
name = "pipe"
workloads = ["--rows 20M"]
program = "auto --pipe both"
against = ["auto"]
bounds = { "slowdown" = 1.4 }

[[target]]
name = "peers"
workloads = ["--shape zipf,sku --rows 20M"]
program = "auto"
against = ["duckdb", "polars"]
mean = { speedup = 5 }
`

func load(t *testing.T, text string) (Suite, error) {
	path := filepath.Join(t.TempDir(), "suite.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(path, 0.1)
}

func TestChoosingCases(t *testing.T) {
	s, err := load(t, example)
	if err != nil {
		t.Fatal(err)
	}
	pipe, err := s.ForTargets("pipe")
	if err != nil {
		t.Fatal(err)
	}
	for want, s := range map[string]Suite{
		"zipf/rows=2M/engine=auto zipf/rows=2M/pipe=both/engine=auto pipe":                                            pipe,
		"zipf/rows=1k/engine=auto zipf/rows=1k/engine=copy zipf/rows=1k/engine=mine":                                  s.Matching(regexp.MustCompile("rows=1k")).With("mine"),
		"zipf/rows=2M/engine=auto zipf/rows=2M/engine=polars sku/rows=2M/engine=auto sku/rows=2M/engine=polars peers": s.Matching(regexp.MustCompile("20M/engine")).WithOnly("auto", "polars"),
	} {
		var got []string
		for _, c := range s.Cases {
			got = append(got, strings.TrimPrefix(c.ID().String(), "Sort/shape="))
		}
		for _, target := range s.Reachable() {
			got = append(got, target.Name)
		}
		if diff := cmp.Diff(strings.Fields(want), got); diff != "" {
			t.Error(diff)
		}
	}
	if _, err := s.ForTargets("nothing"); err == nil {
		t.Error("an unknown target was accepted")
	}
}

func TestBadFiles(t *testing.T) {
	for want, change := range map[string][2]string{
		"format = 1":         {"format = 1", "format = 2"},
		"unknown key":        {"mean", "average"},
		"a known measure":    {"slowdown", "slowness"},
		"want a program":     {`program = "auto"`, ""},
		"lists belong":       {`["auto"]`, `["auto --workers 1,2"]`},
		"at most 1 MiB":      {"\n\n", strings.Repeat("\n", 1<<20)},
		`unknown shape "sk"`: {"sku", "sk"},
	} {
		if _, err := load(t, strings.Replace(example, change[0], change[1], 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}
