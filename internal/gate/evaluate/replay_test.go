package main

import (
	"testing"

	"github.com/onesort/onesort/internal/gate"
)

// replaySome replays every seventh trial, which meets every pair of builds.
func replaySome(t *testing.T, dir string, s scenario) tally {
	t.Helper()
	r, err := (&lab{dir: dir}).load()
	if err != nil {
		t.Fatal(err)
	}
	var some []trial
	for i, trial := range r.trials(s) {
		if i%7 == 0 {
			some = append(some, trial)
		}
	}
	o, err := r.replay(t.Context(), s, some)
	if err != nil || len(some) < 10 {
		t.Fatalf("%d trials: %v", len(some), err)
	}
	return o.verdicts
}

func TestHarmlessEditsPass(t *testing.T) {
	if got := replaySome(t, "testdata/steady", scenario{threshold: 0.05}); got[gate.Regression] > 0 || got.share(gate.Pass) < 0.9 {
		t.Errorf("verdicts: %v", got)
	}
}

func TestWorkPlantedInOneBenchmarkFails(t *testing.T) {
	s := scenario{planted: slower10, onlyOne: true, threshold: 0.05}
	if got := replaySome(t, "testdata/steady", s); got.share(gate.Regression) < 0.95 {
		t.Errorf("verdicts: %v", got)
	}
}

func TestHeavyNoiseGivesNoWrongVerdict(t *testing.T) {
	if got := replaySome(t, "testdata/all-cpus", scenario{threshold: 0.05}); got[gate.Regression] > 0 {
		t.Errorf("harmless edits: %v", got)
	}
	if got := replaySome(t, "testdata/all-cpus", scenario{planted: slower10, onlyOne: true, threshold: 0.05}); got[gate.Pass] > 0 {
		t.Errorf("planted work: %v", got)
	}
}
