package mem

import "github.com/onesort/onesort/engines"

// An Extent is what some spans cover.
type Extent struct {
	Bytes int64 // of all together
	End   int64 // of the one that ends last
}

func (e Extent) add(spans []engines.Span) Extent {
	for _, s := range spans {
		e.Bytes, e.End = e.Bytes+int64(s.End-s.Start), max(e.End, int64(s.End))
	}
	return e
}

// FieldBytes returns the bytes of all of b's values and text keys.
func FieldBytes(b *engines.Batch) int64 { return Measure(b.Values).Bytes + Measure(b.Texts).Bytes }

// Readable returns how many of spans, from the first, do not end within [Overrun] of
// the end of data. It is for a few hundred at a time.
func Readable(spans []engines.Span, data []byte) int {
	lastEnd := int64(len(data) - Overrun)
	if Measure(spans).End > lastEnd {
		for i, s := range spans {
			if int64(s.End) > lastEnd {
				return i
			}
		}
	}
	return len(spans)
}
