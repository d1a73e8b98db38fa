package workload

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNames(t *testing.T) {
	for want, w := range map[string]Workload{
		"shape=zipf/rows=20M":                           {Shape: "zipf", Rows: 20e6, Seed: DefaultSeed},
		"shape=sku/rows=1500/seed=2/form=gzip/key=text": {Shape: "sku", Rows: 1500, Seed: 2, Form: "gzip", Text: true},
		"input=my_visits_2024/memory=1G/workers=16":     {File: "data/my visits-2024", Memory: 1 << 30, Workers: 16},
	} {
		if got := w.Name(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNameValue(t *testing.T) {
	for text, want := range map[string]string{"gnu-sort": "gnu-sort", "sort-9": "sort_9", "a/b c\n": "a_b_c_", "a-": "a-", "点击": "点击"} {
		if got := NameValue(text); got != want {
			t.Errorf("NameValue(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestGrid(t *testing.T) {
	got, err := Grid{Base: Workload{Text: true}, Shapes: []string{"a", "b"}, Rows: []int64{1}, Workers: []int{1, 2}}.Workloads()
	want := []Workload{
		{Shape: "a", Rows: 1, Workers: 1, Text: true}, {Shape: "a", Rows: 1, Workers: 2, Text: true},
		{Shape: "b", Rows: 1, Workers: 1, Text: true}, {Shape: "b", Rows: 1, Workers: 2, Text: true},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if _, err := (Grid{Files: []string{"a/visits", "b/visits"}}).Workloads(); err == nil {
		t.Error("two inputs share a name")
	}
}
