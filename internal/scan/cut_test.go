package scan

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// checkWholeRows compares WholeRows with reading every row from the start.
func checkWholeRows(t *testing.T, d Dialect, text []byte) {
	want := 0
	for sure := bytes.TrimSuffix(text, []byte("\r")); ; {
		s := d.Scan(sure[want:])
		if s.Finish(); !s.Ended() {
			break
		}
		want += s.Size
	}
	if got := d.WholeRows(text); got != want {
		t.Fatalf("%+v: got %d of %d bytes; want %d, in text that ends %q", d, got, len(text), want, text[max(len(text)-200, 0):])
	}
}

var separators = []string{",", Spaces, ",,"}

func TestWholeRowsAgreesWithTheScanner(t *testing.T) {
	parts := []string{"a,1\n", "\"b\",2\n", ",", "\n", "\r", "\r\n", " ", `"`, `""`, `\`, "\\\r\n", "x"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text []byte
		for range 1 + random.IntN(3) { // stretches with few or many of each part
			random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
			some := parts[:1+random.IntN(len(parts))]
			for range random.IntN(1 << random.IntN(15)) {
				text = append(text, some[random.IntN(len(some))]...)
			}
		}
		checkWholeRows(t, Dialect{separators[random.IntN(len(separators))], Quoting(random.IntN(4))}, text)
	}
}

func FuzzWholeRows(f *testing.F) {
	f.Add([]byte("\"a\n"), []byte("b,\"c\\\"\r\n\",1\n"), uint8(3))
	f.Fuzz(func(t *testing.T, top, rest []byte, choice uint8) {
		text := append(bytes.Clone(top), bytes.Repeat(rest, 1+2000/(len(rest)+1))...)
		checkWholeRows(t, Dialect{separators[int(choice/4)%len(separators)], Quoting(choice % 4)}, text)
	})
}
