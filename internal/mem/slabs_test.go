package mem

import "testing"

func TestSlabsGrowWithinTheirShareOfTheCap(t *testing.T) {
	const unit = 8256
	for memory, largest := range map[int64]int{0: HugePage, 8 << 20: 256 << 10, 1000: unit} {
		s := Slabs{Cap: memory}
		if first := s.New(unit); len(first) != unit {
			t.Errorf("cap %d: the first slab has %d bytes", memory, len(first))
		}
		var slab []byte
		for range 18 {
			slab = s.New(unit)
		}
		if len(slab)%unit != 0 || len(slab) > largest || len(slab) <= largest-unit {
			t.Errorf("cap %d: a late slab has %d bytes, want whole units up to %d", memory, len(slab), largest)
		}
		s.Release(3)
	}
}
