package stable

import (
	"os"
	"strings"
	"testing"

	"github.com/onesort/onesort/conformance"
)

func TestConformance(t *testing.T) {
	if testing.Short() {
		t.Skip("the whole suite is slow under the race detector")
	}
	conformance.Test(t, Engine{})
}

func TestManualShowsThisCode(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	if !strings.Contains(read("../../docs/write-an-engine.md"), read("stable.go")) {
		t.Error("docs/write-an-engine.md does not show stable.go as it is")
	}
}
