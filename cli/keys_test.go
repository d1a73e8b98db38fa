//go:build unix

package cli

import (
	"os"
	"strings"
	"testing"
)

func TestExamplesOfKeys(t *testing.T) {
	page, err := os.ReadFile("../docs/keys.md")
	s := shell{t, "auto"}
	s.must(err)
	t.Chdir(t.TempDir())
	commands := 0
	for _, step := range recipeSteps.FindAllStringSubmatch(string(page), -1) {
		command, shown := step[1], strings.ReplaceAll("\n"+step[2], "\n    ", "\n")[1:]
		if file, ok := strings.CutPrefix(command, "cat "); ok {
			s.must(os.WriteFile(file, []byte(shown), 0o600))
		} else if command != "" {
			commands++
			if got := s.succeeds(command + " 2>&1"); got != shown {
				t.Errorf("%s prints\n%sand the page shows\n%s", command, got, shown)
			}
		}
	}
	if want := strings.Count(string(page), "$ onesort"); commands != want || want == 0 {
		t.Errorf("ran %d of the page's %d commands", commands, want)
	}
}
