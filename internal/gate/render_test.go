package gate

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestNamesStayText(t *testing.T) {
	const name = "A/<img>|[x](y)*\x1b[2J"
	report := compare(steady(name, 1, "ns/op"), steady("B", 1, "ns/op"), defaults)
	if markdown := report.Markdown(); strings.Count(markdown, `A/\<img\>\|\[x\](y)\* \[2J`) != 2 {
		t.Errorf("want the name escaped in the table and in the note:\n%s", markdown)
	}
	if text := report.Text(); strings.Contains(text, "\x1b") {
		t.Errorf("a terminal escape got through: %q", text)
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
