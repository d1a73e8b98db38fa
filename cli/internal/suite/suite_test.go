package suite

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func caseNames(s Suite) []string {
	var names []string
	for _, e := range s.Entries {
		names = append(names, e.ID().String())
	}
	return names
}

func TestFullSuiteHasWhatItsTargetsNeed(t *testing.T) {
	for _, scale := range []float64{1, 0.01, 1e-9} {
		s := full().Scaled(scale)
		for _, target := range s.Targets {
			for _, c := range target.cases() {
				if err := c.Workload.Set().Validate(); err != nil || !s.has(c) {
					t.Errorf("scale %g, target %s: no case %s (%v)", scale, target.Name, c.ID(), err)
				}
			}
		}
		names := caseNames(s)
		if distinct := slices.Compact(slices.Sorted(slices.Values(names))); len(distinct) != len(names) {
			t.Errorf("scale %g: %d cases have %d names", scale, len(names), len(distinct))
		}
	}
}

func TestForTargets(t *testing.T) {
	s, err := full().ForTargets("crlf", "small-file")
	want := []string{
		"Sort/shape=zipf/rows=2M/engine=auto",
		"Sort/shape=zipf/rows=1k/engine=auto",
		"Sort/shape=zipf/rows=1k/engine=gnu-sort",
		"Sort/shape=zipf/rows=1k/engine=bare-sort",
		"Sort/shape=zipf/rows=2M/form=crlf/engine=auto",
	}
	if diff := cmp.Diff(want, caseNames(s.Scaled(0.1))); diff != "" || err != nil || len(s.Reachable()) != 3 {
		t.Errorf("%v, %d targets (-want +got):\n%s", err, len(s.Reachable()), diff)
	}
	if _, err := full().ForTargets("nothing"); err == nil {
		t.Error("an unknown target was accepted")
	}
}

func TestOnePathBesideItsPeer(t *testing.T) {
	s := full().Matching(regexp.MustCompile("sku/rows=8M/key=text")).WithOnly("parallel", "duckdb")
	want := []string{"Sort/shape=sku/rows=8M/key=text/engine=parallel", "Sort/shape=sku/rows=8M/key=text/engine=duckdb"}
	if diff := cmp.Diff(want, caseNames(s)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := s.Reachable(); len(got) != 1 || got[0].Name != "text-keys" {
		t.Errorf("reachable targets are %v, want text-keys", got)
	}
}
