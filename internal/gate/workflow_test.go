//go:build unix

package gate

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// runAction runs the action's script in dir, with a stand-in for onesort that
// prints its arguments. It returns the exit status and the job summary.
func runAction(t *testing.T, dir string, status int, env ...string) (int, string) {
	t.Helper()
	temp := t.TempDir()
	standIn := fmt.Sprintf("#!/bin/sh\nprintf '<%%s>' \"$@\"\nexit %d\n", status)
	script, err := filepath.Abs("../../.github/gate.sh")
	if err := errors.Join(err, os.WriteFile(filepath.Join(temp, "onesort"), []byte(standIn), 0o700)); err != nil {
		t.Fatal(err)
	}
	summary := filepath.Join(temp, "summary")
	step := exec.Command("bash", script)
	step.Dir = dir
	step.Env = append(env, "PATH="+os.Getenv("PATH"), "RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+summary, "GITHUB_OUTPUT="+summary+".out")
	_ = step.Run()
	written, _ := os.ReadFile(summary)
	return step.ProcessState.ExitCode(), string(written)
}

func TestTheActionsLabelsNeverAcceptAnError(t *testing.T) {
	for labels, want := range map[[2]bool][4]int{
		{false, false}: {0, 1, 2, 3},
		{true, false}:  {0, 0, 2, 0},
		{false, true}:  {0, 1, 2, 0},
	} {
		for status := range want {
			got, summary := runAction(t, ".", status, "GATE_BASE=main", "GATE_BENCH=a b|$(c)", "GATE_PACKAGES=./a ./*",
				fmt.Sprint("GATE_ACCEPT=", labels[0]), fmt.Sprint("GATE_ACCEPT_UNDECIDED=", labels[1]))
			if got != want[status] || !strings.Contains(summary, "<--bench><a b|$(c)><./a><./*><-->") {
				t.Errorf("gate's status %d, labels %v: exit %d, summary %q", status, labels, got, summary)
			}
		}
	}
}

func TestTheActionChoosesABaseForEachEvent(t *testing.T) {
	dir := t.TempDir()
	setUp := exec.Command("sh", "-ec", `commit() { git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m "$1"; }
		git init -q; commit one; git tag v1; commit two; git update-ref refs/remotes/origin/main HEAD
		commit three; git tag v2; git update-ref refs/remotes/origin/ahead HEAD`)
	setUp.Dir, setUp.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	if output, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	const push = "GITHUB_EVENT_NAME=push "
	for env, want := range map[string]string{
		"GITHUB_EVENT_NAME=pull_request GITHUB_BASE_REF=main": "origin/main",
		"GITHUB_EVENT_NAME=schedule":                          "v1",
		push + "GATE_BEFORE=HEAD~2":                           "HEAD~2",
		push + "GATE_BEFORE=0000 GATE_DEFAULT_BRANCH=main":    "origin/main",
		push + "GATE_BEFORE=0000 GATE_DEFAULT_BRANCH=ahead":   "HEAD~1",
	} {
		if _, summary := runAction(t, dir, 0, strings.Fields(env)...); !strings.Contains(summary, "<--base><"+want+">") {
			t.Errorf("%s: want the base %s, got %s", env, want, summary)
		}
	}
}
