package mem

import (
	"math/rand/v2"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem/guard"
)

func TestMeasureAgreesWithALoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		spans := make([]engines.Span, n%40)
		var want Extent
		for i := range spans {
			a, b := random.Uint32()>>(n%32), random.Uint32()>>(n%32)
			spans[i] = engines.Span{Start: min(a, b), End: max(a, b)}
			want = Extent{want.Bytes + int64(max(a, b)-min(a, b)), max(want.End, int64(max(a, b)))}
		}
		if got := Measure(guard.After(t, spans)); got != want {
			t.Fatalf("%v: got %+v, want %+v", spans, got, want)
		}
	}
}

func TestReadableStopsAtTheFirstSpanNearTheEnd(t *testing.T) {
	data := make([]byte, Overrun+10)
	for want := range 10 {
		spans := make([]engines.Span, 9)
		for i := range spans {
			spans[i].End = 10
		}
		if want < len(spans) {
			spans[want].End++
		}
		if got := Readable(spans, data); got != want {
			t.Errorf("%v: got %d, want %d", spans, got, want)
		}
	}
}
