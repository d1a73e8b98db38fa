package harness

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/pbnjay/memory"

	"github.com/onesort/onesort/bench/results"
)

func thisMachine() results.Machine {
	return results.Machine{
		OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version(),
		CPU:    cmp.Or(strings.TrimSpace(cpuName()), "unknown"),
		CPUs:   runtime.GOMAXPROCS(0),
		Memory: int64(memory.TotalMemory()),
	}
}

// cpuName asks the system, as the libraries that ask the processor do so when
// the program starts.
func cpuName() string {
	switch runtime.GOOS {
	case "windows":
		return os.Getenv("PROCESSOR_IDENTIFIER")
	case "darwin":
		name, _ := exec.Command("sysctl", "-n", "machdep.cpu.brand_string").Output()
		return string(name)
	}
	info, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(info)) {
		if key, name, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return name
		}
	}
	return ""
}
