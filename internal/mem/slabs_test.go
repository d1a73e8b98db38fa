package mem

import (
	"runtime"
	"testing"
)

func TestSlabsGrowWithinTheirShareOfTheCap(t *testing.T) {
	const unit = 8256
	for memory, largest := range map[int64]int{0: HugePage, 8 << 20: 256 << 10, 1000: unit} {
		s := Slabs{Cap: memory}
		if first := s.New(unit); len(first) != unit {
			t.Errorf("cap %d: the first slab has %d bytes", memory, len(first))
		}
		longest := 0
		for range 24 {
			slab := s.New(unit)
			if longest = max(longest, len(slab)); len(slab) == 0 || len(slab)%unit != 0 {
				t.Errorf("cap %d: a slab has %d bytes", memory, len(slab))
			}
		}
		if longest > largest || longest <= largest-unit {
			t.Errorf("cap %d: the longest slab has %d bytes, want whole units up to %d", memory, longest, largest)
		}
		s.Release(3)
	}
}

// Go counts all that was allocated against its memory limit, used or not.
func TestSlabsUseWhatTheyAllocate(t *testing.T) {
	const unit, memory = 32 << 10, 160 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s, used := Slabs{Cap: memory}, 0
	for used < memory/4 {
		used += len(s.New(unit))
		s.backoff = Backoff{} // however slow huge pages are here
	}
	runtime.ReadMemStats(&after)
	if unused := int(after.TotalAlloc-before.TotalAlloc) - used; unused > memory/32 {
		t.Errorf("%d bytes are allocated beyond the %d in slabs", unused, used)
	}
	s.Release(1)
}
