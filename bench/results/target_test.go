package results

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestJudge(t *testing.T) {
	us, quick, lean, broken := ID{"w", "us"}, ID{"w", "quick"}, ID{"w", "lean"}, ID{"w", "broken"}
	run := &Run{
		Workloads: []Workload{{Name: "w", Bytes: 1000}},
		Cases: []*Case{
			{ID: us, Values: map[string][]float64{Time: {1, 2, 90}, PeakRSS: {100}, Spilled: {900}}},
			{ID: quick, Values: map[string][]float64{Time: {4}, PeakRSS: {1000}}},
			{ID: lean, Values: map[string][]float64{Time: {16}, PeakRSS: {200}}},
			{ID: broken, Failure: Wrong},
		},
	}
	against := func(others ...ID) []Comparison { return []Comparison{{us, others}} }
	for _, test := range []struct {
		target Target
		want   Verdict
	}{
		{Target{"fastest", "", Speedup, 2, against(lean, quick)}, Verdict{true, 2, true, []ID{quick}, nil}},
		{Target{"missed", "", Speedup, 3, against(quick, lean)}, Verdict{true, 2, false, []ID{quick}, nil}},
		{Target{"mean", "", Speedup, 3, append(against(quick), against(lean)...)}, Verdict{true, 4, true, []ID{quick, lean}, nil}},
		{Target{"one absent", "", Speedup, 2, against(broken, lean)}, Verdict{true, 8, true, []ID{lean}, []ID{broken}}},
		{Target{"all absent", "", Speedup, 2, against(broken)}, Verdict{Absent: []ID{broken}}},
		{Target{"no subject", "", Slowdown, 2, []Comparison{{broken, []ID{us}}}}, Verdict{Absent: []ID{broken}}},
		{Target{"slowest", "", Slowdown, 0.2, against(quick, lean)}, Verdict{true, 0.125, true, []ID{lean}, nil}},
		{Target{"slowest unknown", "", Slowdown, 9, against(quick, broken)}, Verdict{Absent: []ID{broken}}},
		{Target{"ahead", "", ExtraTime, 0.005, against(quick)}, Verdict{true, -2, true, []ID{quick}, nil}},
		{Target{"leanest", "", MemoryShare, 0.4, against(quick, lean)}, Verdict{true, 0.5, false, []ID{lean}, nil}},
		{Target{"peak", "", Peak, 99, against()}, Verdict{true, 100, false, nil, nil}},
		{Target{"spill", "", SpillShare, 1, against()}, Verdict{true, 0.9, true, nil, nil}},
	} {
		if diff := cmp.Diff(test.want, run.Judge(test.target), cmpopts.EquateApprox(1e-9, 0)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.target.Name, diff)
		}
	}
}

func TestSummary(t *testing.T) {
	for _, test := range []struct {
		values []float64
		want   Summary
	}{
		{[]float64{3, 1, 2}, Summary{2, 1, 3, false}},
		{[]float64{10, 9, 8, 7, 6, 5, 4, 3, 2, 1}, Summary{5.5, 2, 9, true}},
	} {
		c := Case{Values: map[string][]float64{Time: test.values}}
		first := test.values[0]
		got, _ := c.Summary(Time)
		if !cmp.Equal(test.want, got, cmpopts.EquateApprox(1e-9, 0)) || test.values[0] != first {
			t.Errorf("%v: got %+v, want %+v and the samples in their order", test.values, got, test.want)
		}
	}
}
