//go:build unix

package gate

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheWorkflowsLabelAcceptsOnlyARegression(t *testing.T) {
	workflow, err := os.ReadFile("../../.github/workflows/gate.yml")
	if err != nil {
		t.Fatal(err)
	}
	_, script, _ := strings.Cut(string(workflow), "run: |\n")

	for status := range 4 {
		for _, accepted := range []bool{false, true} {
			dir := t.TempDir()
			standIn := fmt.Sprintf("#!/bin/sh\necho the report\nexit %d\n", status)
			if err := os.WriteFile(filepath.Join(dir, "onesort"), []byte(standIn), 0o700); err != nil {
				t.Fatal(err)
			}
			summary := filepath.Join(dir, "summary")
			step := exec.Command("bash", "-eo", "pipefail", "-c", script) // as "shell: bash" runs it
			step.Env = append(step.Environ(), "RUNNER_TEMP="+dir, "GITHUB_STEP_SUMMARY="+summary, fmt.Sprint("ACCEPTED=", accepted))
			output, _ := step.CombinedOutput()

			want := status
			if status == 1 && accepted {
				want = 0
			}
			written, _ := os.ReadFile(summary)
			if got := step.ProcessState.ExitCode(); got != want || !strings.HasPrefix(string(written), "the report") {
				t.Errorf("gate's status %d, label %v: exit %d, summary %q\n%s", status, accepted, got, written, output)
			}
		}
	}
}
