package mem

import (
	"bytes"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem/guard"
)

func TestAppendStaysWithinOverrun(t *testing.T) {
	for _, place := range []func(testing.TB, []byte) []byte{guard.After[byte], guard.Before[byte]} {
		for n := range 3*Overrun + 2 {
			text := make([]byte, n+Overrun)
			for i := range text {
				text[i] = byte(i + 1)
			}
			src, dst := place(t, text), place(t, make([]byte, len(text)))
			end := Uncheck(dst).Append(Uncheck(src), engines.Span{End: uint32(n)})
			if end.Offset(Uncheck(dst)) != n || !bytes.Equal(dst[:n], text[:n]) {
				t.Fatalf("copied %d bytes as %v", n, dst[:n])
			}
		}
	}
}
