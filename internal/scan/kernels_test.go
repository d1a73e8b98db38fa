package scan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem/guard"
)

// The tests here put every buffer against an unreadable page, so that a wide
// load or store beyond what the kernels are promised crashes them.

func TestIntsAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []string{"", "-", "+5", "1.0", " 1", "1:", "/1", "--1", "9223372036854775808", "99999999999999999999"}
	eachKernel(func(kernel string) {
		for round := range 300 {
			t.Run(kernel, func(t *testing.T) {
				b := engines.Batch{Data: make([]byte, LookBehind)}
				var want []int64
				for range random.IntN(20) {
					n := random.Int64() >> (63 - random.IntN(1+round%64))
					if round%3 == 0 && random.IntN(2) == 0 {
						n = -n
					}
					want, b.Values = append(want, n), append(b.Values, b.Store(strconv.AppendInt(nil, n, 10)))
				}
				if round%2 == 0 {
					b.Values = append(b.Values, b.Store([]byte(odd[random.IntN(len(odd))])), b.Store([]byte("1")), b.Store([]byte("2")))
				}
				for _, data := range [][]byte{guard.Before(t, b.Data), guard.After(t, b.Data)} {
					got := guard.After(t, make([]int64, len(b.Values)))
					if n := Ints(got, data, guard.After(t, b.Values)); !slices.Equal(got[:n], want) {
						t.Fatalf("%q gave %v; want %v", data, got[:n], want)
					}
				}
			})
		}
	})
}

// A vector takes four fields, so each text is tried in every place among long numbers.
func TestIntsAtTheLimitsOfInt64(t *testing.T) {
	texts := []string{
		"9223372036854775807", "-9223372036854775807", "9223372036854775808", "-9223372036854775809", "9999999999999999999", "18446744073709551617",
		"0000000000000000001", "00000000000000000001", "000000000000000000000001", "1x23372036854775807", "1-23372036854775807", "--23372036854775807", "-", "", "7",
	}
	eachKernel(func(kernel string) {
		for n := range 8 * len(texts) {
			b := engines.Batch{Data: make([]byte, LookBehind)}
			for _, text := range slices.Insert(slices.Repeat([]string{"-1234567890123456789"}, 7), n%8, texts[n/8]) {
				b.Values = append(b.Values, b.Store([]byte(text)))
			}
			b.Store([]byte("\n"))
			got, want := make([]int64, 8), make([]int64, 8)
			if got, want = got[:Ints(got, b.Data, b.Values)], want[:readIntWords(want, b.Data, b.Values)]; !slices.Equal(got, want) {
				t.Errorf("%s: %q in place %d gave %v; want %v", kernel, texts[n/8], n%8, got, want)
			}
		}
	})
}

func TestKernelsAgreeWithThePortableOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	eachKernel(func(kernel string) {
		for round := range 100 {
			t.Run(kernel, func(t *testing.T) {
				text := make([]byte, blockBytes*random.IntN(5))
				for i := range text {
					text[i] = byte(0x80 * random.IntN(1+round%7))
				}
				masks, wantMasks := guard.After(t, make([]uint64, len(text)/blockBytes)), make([]uint64, len(text)/blockBytes)
				count := match(masks, guard.After(t, text), 0)
				if count != matchWords(wantMasks, text, 0) || count != strings.Count(string(text), "\x00") || !slices.Equal(masks, wantMasks) {
					t.Fatalf("%q gave %d bits: %x", text, count, masks)
				}
				places, wantPlaces := guard.After(t, make([]uint32, count+listSlack)), make([]uint32, count)
				list(places, masks, 7)
				if listWords(wantPlaces, masks, 7); !slices.Equal(places[:count], wantPlaces) {
					t.Fatalf("%x gave %v", masks, places)
				}
				if count < 2 {
					return
				}
				marks, spans := guard.After(t, wantPlaces), guard.After(t, make([]engines.Span, (count-1)/2))
				zip(spans, marks, marks[1:], 1)
				for i, span := range spans {
					if span != (engines.Span{Start: marks[2*i], End: marks[2*i+2] - 1}) {
						t.Fatalf("%v gave %v", marks, spans)
					}
				}
			})
		}
	})
}

func TestStripStaysWithinTheSlack(t *testing.T) {
	const row = "\"a,\"\"\",1\r\n"
	eachKernel(func(kernel string) {
		for _, size := range []int{1, 10, 63, 64, 65, 130, stripBytes - 1, stripBytes, stripBytes + 1} {
			t.Run(fmt.Sprint(kernel, size), func(t *testing.T) {
				text := strings.Repeat(row, size)[:size]
				b := engines.Batch{Data: guard.After(t, append([]byte(text), make([]byte, Slack)...))[:size]}
				var s Strip
				s.Index(b.Data, 0, size, Dialect{",", CSV})
				column := guard.After(t, make([]engines.Span, len(s.Rows)))
				if s.Column(column, 0, &b); len(s.Rows) != min(size, stripBytes)/len(row) {
					t.Fatalf("got %d rows", len(s.Rows))
				}
				for _, field := range column {
					if got := b.Bytes(field); string(got) != `a,"` {
						t.Fatalf("got the field %q", got)
					}
				}
			})
		}
	})
}
