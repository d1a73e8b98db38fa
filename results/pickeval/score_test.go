package main

import (
	"strings"
	"testing"
	"time"

	"github.com/onesort/onesort/bench/pick"
	"github.com/onesort/onesort/internal/process"
)

func TestMissesAreCounted(t *testing.T) {
	actual := map[string][]process.Usage{}
	for i := range time.Duration(6) {
		actual["quick"] = append(actual["quick"], process.Usage{Wall: time.Second + i, CPU: time.Second + i, PeakRSS: 100})
		actual["slow"] = append(actual["slow"], process.Usage{Wall: 2*time.Second + i, CPU: time.Second + i, PeakRSS: 100})
	}
	advice := pick.Advice{
		Best:       map[pick.Goal]string{pick.Time: "slow", pick.CPU: "slow", pick.Memory: "refused"},
		Candidates: []pick.Candidate{{Engine: "slow", Fits: true, Seconds: 1, CPUSeconds: 1.2, PeakBytes: 100}, {Engine: "quick"}},
	}
	got := strings.Join(score{}.add(0, advice, actual), " ")
	if want := "time: chose slow, not quick; slow time -50%; memory: chose refused, not "; !strings.HasPrefix(got, want) || strings.Count(got, ";") != 3 {
		t.Errorf("got %q", got)
	}
}
