//go:build ignore

package hadoop

import (
	"bytes"
	"cmp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/onesort/onesort/engines"
)

func TestShuffleKeysSortAsTheOutputDoes(t *testing.T) {
	records := rapid.Custom(func(t *rapid.T) engines.Record {
		return engines.Record{
			Int:  rapid.Int64().Draw(t, "int"),
			Text: rapid.SliceOfN(rapid.SampledFrom([]byte("\x00\t\n.0f~\xff")), 0, 3).Draw(t, "text"),
		}
	})
	places := rapid.Custom(func(t *rapid.T) place {
		number := rapid.Int64Min(0)
		return place{rapid.IntRange(0, 17).Draw(t, "file"), number.Draw(t, "split"), number.Draw(t, "line")}
	})
	rapid.Check(t, func(t *rapid.T) {
		order := engines.Order{
			KeyType: rapid.SampledFrom([]engines.KeyType{engines.Int, engines.Text}).Draw(t, "type"),
			Reverse: rapid.Bool().Draw(t, "reverse"),
		}
		a, here, there := records.Draw(t, "a"), places.Draw(t, "here"), places.Draw(t, "there")
		for _, b := range []engines.Record{a, records.Draw(t, "b"), {Int: a.Int + 1, Text: append(bytes.Clone(a.Text), 0)}} {
			keyA, keyB := here.append(appendKey(nil, order, a)), there.append(appendKey(nil, order, b))
			want := cmp.Or(order.Compare(a, b),
				cmp.Compare(here.file, there.file), cmp.Compare(here.split, there.split), cmp.Compare(here.line, there.line))
			if got := bytes.Compare(keyA, keyB); got != want {
				t.Fatalf("%q and %q compare as %d, want %d", keyA, keyB, got, want)
			}
			decoded, err := decodeKey(keyB[:keySize(keyB, order.KeyType)], order)
			if err != nil || order.Compare(decoded, b) != 0 {
				t.Fatalf("%q decodes to %v, %v; want %v", keyB, decoded, err, b)
			}
		}
	})
}

func TestPartitionFile(t *testing.T) {
	medium, long := strings.Repeat("m", 200), strings.Repeat("l", 300)
	want := "SEQ\x06\x19org.apache.hadoop.io.Text\x21org.apache.hadoop.io.NullWritable" + strings.Repeat("\x00", 6+16) +
		"\x00\x00\x00\x03\x00\x00\x00\x03\x02b1" +
		"\x00\x00\x00\xca\x00\x00\x00\xca\x8f\xc8" + medium +
		"\x00\x00\x01\x2f\x00\x00\x01\x2f\x8e\x01\x2c" + long
	if got := string(partitionFile([][]byte{[]byte("b1"), []byte(medium), []byte(long)})); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
