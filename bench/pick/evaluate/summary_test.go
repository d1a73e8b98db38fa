package main

import (
	"strings"
	"testing"

	"github.com/onesort/onesort/bench/pick"
)

func TestSummaryShowsEveryKindOfMiss(t *testing.T) {
	advice := pick.Advice{Engine: "a", MemoryCap: 100, Candidates: []pick.Candidate{
		{Engine: "a", Fits: true, Seconds: 2, PeakBytes: 90, TempBytes: 50},
		{Engine: "b"},
	}}
	got := summarize([]outcome{
		{"tuning/right", advice, 3, map[string][]run{"a": {{2, 90, 50}, {9, 90, 50}, {2, 90, 50}}}},
		{"held-out/wrong", advice, 6, map[string][]run{"a": {{4, 180, 25}}, "b": {{2, 90, 0}}}},
		{"held-out/refused", advice, 3, map[string][]run{"b": {{2, 90, 0}}}},
	})
	for _, want := range []string{
		"| " + checkFits + " | 1 of 1 | 0 of 2 |",
		"| " + checkChoice + " | 1 of 1 | 0 of 2 |",
		"| " + checkTime + " | 1 of 1 | 0 of 2 |",
		"| held-out/wrong | a does not fit; chose a, 100% slower; answered in 6.0 s; a time -50%; a memory -50%; a temp +100% |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no line %s in\n%s", want, got)
		}
	}
}
