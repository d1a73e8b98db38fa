package machine

import (
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestHalfOfLeast(t *testing.T) {
	noLimit := func() (uint64, error) { return 0, memlimit.ErrNoLimit }
	for name, c := range map[string]struct {
		total     uint64
		container func() (uint64, error)
		want      int64
	}{
		"no container":    {8 << 30, noLimit, 4 << 30},
		"small container": {8 << 30, memlimit.Limit(256 << 20), 128 << 20},
		"large container": {8 << 30, memlimit.Limit(64 << 30), 4 << 30},
		"unknown machine": {0, noLimit, 1 << 30},
	} {
		if got := halfOfLeast(c.total, c.container); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func BenchmarkDefaultMemory(b *testing.B) {
	for b.Loop() {
		DefaultMemory()
	}
}
