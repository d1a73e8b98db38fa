package gate

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestNamesStayText(t *testing.T) {
	const name = "A/<img>|[x](y)*\x1b[2J"
	report := compare(steady(name, 1, "ns/op"), steady("B", 1, "ns/op"), defaults)
	if markdown := report.Markdown(false); strings.Count(markdown, `A/\<img\>\|\[x\](y)\* \[2J`) != 2 {
		t.Errorf("want the name escaped in the table and in the note:\n%s", markdown)
	}
	if text := report.Text(false); strings.Contains(text, "\x1b") {
		t.Errorf("a terminal escape got through: %q", text)
	}
}

func TestAReportLeadsWithWhatFailed(t *testing.T) {
	run := func(ns float64) string {
		return steady("Fine", 1, "ns/op") + strings.Repeat(fmt.Sprintf("BenchmarkSlow 1 %g ns/op %g MB/s\n", ns, 1000/ns), 4)
	}
	report := compare(steady("Gone", 1, "ns/op")+run(10), run(20), defaults)
	for _, text := range []string{report.Text(false), report.Markdown(false)} {
		if slow := strings.Index(text, "Slow"); slow < 0 || slow > strings.Index(text, "Gone") ||
			strings.Contains(text, "Fine") || strings.Contains(text, "B/s") || !strings.Contains(text, "1 regressed, 1 undecided, 1 passed") {
			t.Errorf("want Slow's time, then Gone, and a count of the rest:\n%s", text)
		}
	}
	expect(t, report, Regression, "Fine")

	// A rate that falls although the time does not is news: the input has shrunk.
	smaller := func(rate int) string { return strings.Repeat(fmt.Sprintf("BenchmarkA 1 10 ns/op %d MB/s\n", rate), 4) }
	expect(t, compare(smaller(100), smaller(50), defaults), Regression, "B/s")
}

func TestALogStaysInItsCodeBlock(t *testing.T) {
	report := newReport(nil, evidence{problems: []string{"it failed\n```\n<img>\r# title"}})
	if got := report.Markdown(false); !strings.Contains(got, "- it failed\n\n      ```\n      <img> # title\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestJSONHasNullForAnInfiniteChange(t *testing.T) {
	got, err := json.Marshal(compare(lines("A", 4, 0, 0, "allocs/op"), lines("A", 4, 1, 0, "allocs/op"), defaults))
	const want = `{"version":1,"verdict":"regression","paired":false,"comparisons":[{"name":"A","unit":"allocs/op",` +
		`"old":0,"new":1,"old_samples":4,"new_samples":4,"change":null,"low":null,"high":null,"exact":true,` +
		`"threshold":0.05,"verdict":"regression"}],"problems":[]}`
	if err != nil || string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}
