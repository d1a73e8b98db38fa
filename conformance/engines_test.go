package conformance

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/job"
)

func TestBuiltInEngines(t *testing.T) {
	t.Parallel()
	var suite Suite
	if testing.Short() {
		suite.Match = regexp.MustCompile(`^(contract/(concurrent|cancel|sink-fails|late-split)|hadoop/|reading/|spills/(ties|count|hash-parts))`)
	}
	var targets []Target
	for _, e := range job.Engines() {
		targets = append(targets, Target{Engine: e, Command: "go run ./cmd/onesort conform --engine " + e.Name()})
	}
	report, err := suite.Run(t.Context(), targets...)
	if err != nil {
		t.Fatal(err)
	}
	if !report.OK() {
		t.Error("\n" + text(t, report))
	}
	for _, result := range report.Results {
		if tally := result.Tally(""); tally.Passed != len(result.Cases) {
			t.Errorf("%s: %+v, want every case passed", result.Engine, tally)
		}
	}
}

// TestCasesForceWhatTheyClaim fails if a case that is meant to spill, merge or
// combine no longer makes the external engine do so.
func TestCasesForceWhatTheyClaim(t *testing.T) {
	t.Parallel()
	claims := func(c *jobCase) bool { return c.counters != nil || strings.HasPrefix(c.name, "spills/") }
	eachCase(t, claims, func(t *testing.T, c *jobCase) {
		if c.counters == nil {
			t.Fatal("a case about spills needs a counter line")
		}
		dir, temp := t.TempDir(), filepath.Join(t.TempDir(), "temp")
		if err := writeFiles(dir, c.files); err != nil {
			t.Fatal(err)
		}
		if err := os.Mkdir(temp, 0o700); err != nil {
			t.Fatal(err)
		}
		j := c.jobIn(dir, temp)
		j.Engine = external.Engine{}
		counters, err := j.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got := maps.Collect(counters.All())
		for _, claim := range c.counters {
			name, number, _ := strings.Cut(claim, ">=")
			least, err := strconv.ParseInt(number, 10, 64)
			if err != nil || got[name] < least {
				t.Errorf("want %s, got %v", claim, got)
			}
		}
	})
}

func TestContractSetupsSpill(t *testing.T) {
	t.Parallel()
	for _, s := range setups(external.Engine{}, t.TempDir())[1:] {
		for _, trial := range []*trial{s.ints(), s.manyBlocks()} {
			var counters engines.Counters
			trial.opts.Counters = &counters
			if fault := trial.sorts(t.Context()); fault != nil {
				t.Fatal(fault)
			}
			if runs := counters.DiskRuns.Load(); runs < 3 {
				t.Errorf("%+v wrote %d runs to disk, want several", trial.opts.Spill, runs)
			}
		}
	}
}
