package results

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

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
