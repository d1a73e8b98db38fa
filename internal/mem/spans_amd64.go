package mem

import (
	"golang.org/x/sys/cpu"

	"github.com/onesort/onesort/engines"
)

// Measure returns the extent of spans. It lets a loop over them check its bounds
// once, and not for each.
func Measure(spans []engines.Span) (e Extent) {
	if n := len(spans) &^ 3; n > 0 && cpu.X86.HasAVX2 {
		e.Bytes, e.End = measureAVX2(spans[:n])
		spans = spans[n:]
	}
	return e.add(spans)
}

// measureAVX2 takes a positive multiple of four spans.
//
//go:noescape
func measureAVX2(spans []engines.Span) (bytes, end int64)
