// Package machine tells what the machine, or the container, allows a process.
package machine

import (
	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// assumedMemory stands in on a system that does not tell its size.
const assumedMemory = 2 << 30

// DefaultMemory returns half of the machine's memory, or half of the
// container's limit if that is lower.
func DefaultMemory() int64 {
	return halfOfLeast(memory.TotalMemory(), memlimit.FromCgroup)
}

func halfOfLeast(total uint64, containerLimit func() (uint64, error)) int64 {
	if total == 0 {
		total = assumedMemory
	}
	if limit, err := containerLimit(); err == nil {
		total = min(total, limit)
	}
	return int64(total / 2)
}
