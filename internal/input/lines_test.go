package input

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/job/storage"
)

func firstLine(text string) string {
	end := strings.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return text
	case strings.HasPrefix(text[end:], "\r\n"):
		return text[:end+2]
	}
	return text[:end+1]
}

func TestPeekCutsOnlyBetweenLines(t *testing.T) {
	parts := []string{"\n", "\r", "\r\n", "a", "bcd", strings.Repeat("x", reach-1), strings.Repeat("y", longStep)}
	random := rand.New(rand.NewPCG(5, 6))
	for range 150 {
		text := ""
		for range random.IntN(12) {
			text += parts[random.IntN(len(parts))]
		}
		size, longest := 1+random.IntN(9), []int{9, reach, longStep + 1}[random.IntN(3)]
		l := lineReader{from: iotest.HalfReader(strings.NewReader(text)), longest: longest}
		for {
			want, tooLong := "", false
			for len(want) < size && want != text && !tooLong {
				next := firstLine(text[len(want):])
				if tooLong = len(strings.TrimRight(next, "\r\n")) > longest; !tooLong {
					want += next
				}
			}
			got, err := l.peek(size)
			if string(got) != want || errors.Is(err, errLongRow) != (tooLong && want == "") {
				t.Fatalf("got %.40q, %v; want %.40q", got, err, want)
			}
			if want == "" {
				break
			}
			l.take(len(got))
			text = text[len(got):]
		}
	}
}

func TestLineNumbersPastFourBillion(t *testing.T) {
	inputs, err := storage.Mounts{}.List(t.Context(), nil, strings.NewReader("a\t1\nb\t2\nc\tx\n"))
	if err != nil {
		t.Fatal(err)
	}
	var badLine int64
	s := New(t.Context(), inputs, Config{SplitSize: 1, LongestRow: 100, BadRow: func(_ string, line int64, _ rows.BadRow) error {
		badLine = line
		return nil
	}})
	defer s.Close()
	err = s.Each(t.Context(), func(split int, _ *engines.Batch) error {
		if split == 0 {
			s.current.lines += 1 << 32
		}
		return nil
	})
	if err != nil || badLine != 1<<32+3 {
		t.Errorf("the bad row is on line %d, %v", badLine, err)
	}
}
