package cli

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// These scripts compile Go, so they get the build cache that the others lack.
func TestGateScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/gate", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		cache, err := exec.Command("go", "env", "GOCACHE").Output()
		env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
		return err
	}})
}
