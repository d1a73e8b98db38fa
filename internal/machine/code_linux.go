package machine

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// ShedCode unmaps the program's code, which faults back in as it runs. What only
// start-up needed then no longer counts as resident.
func ShedCode() {
	maps, _ := os.ReadFile("/proc/self/maps") // without it nothing is shed
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x r-xp", &start, &end); err == nil {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
			return // the program comes before any library
		}
	}
}
