package table

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func example() *Table {
	t := New("name").Right("time").Left("note")
	t.Add("é", "12 ms", "fine")
	t.AddHeading("*odd* names")
	t.Add("a|b\n<u>", "3 s")
	t.Add("\x1b[2J", "", "`@x` #1")
	return t
}

func TestText(t *testing.T) {
	want := "name      time  note\n" +
		"é        12 ms  fine\n" +
		"\n*odd* names\n" +
		"a|b <u>    3 s\n" +
		" [2J            `@x` #1\n"
	if diff := cmp.Diff(want, example().Text()); diff != "" {
		t.Error(diff)
	}
}

func TestMarkdown(t *testing.T) {
	want := "| name | time | note |\n|---|--:|---|\n" +
		"| é | 12 ms | fine |\n" +
		`| **\*odd\* names** |  |  |` + "\n" +
		`| a\|b \<u\> | 3 s |  |` + "\n" +
		"| \\[2J |  | \\`\\@x\\` \\#1 |\n"
	if diff := cmp.Diff(want, example().Markdown()); diff != "" {
		t.Error(diff)
	}
}
