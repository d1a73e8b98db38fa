package codec_test

import (
	"archive/tar"
	"bytes"
	"compress/zlib"
	"fmt"
	"strings"
	"testing"

	"github.com/onesort/onesort/internal/codec"
)

func checkText(data string) error {
	return codec.CheckText([]byte(data[:min(len(data), codec.HeadSize)]))
}

func zlibRows(n int) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	for i := range n {
		fmt.Fprintf(w, "%d\t%d\n", i*7919, i)
	}
	w.Close()
	return packed.String()
}

func TestBinaryFormatsAreNamed(t *testing.T) {
	var archive bytes.Buffer
	if err := tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: "visits.tsv"}); err != nil {
		t.Fatal(err)
	}
	for data, want := range map[string]string{
		archive.String():                        "tar archive",
		zlibRows(1):                             "zlib",
		zlibRows(10_000):                        "zlib",
		"BZh91AY&SYabcd\x00\x00":                "bzip2",
		"BZh9\x17rE8P\x90\x00\x00\x00\x00":      "bzip2",
		"\x28\xb5\x2f\xfd":                      "zstd",
		"\x00\x00\x00\x04\x00\x00\x00\x06\x04a": "Snappy or LZ4",
		"\xff\xff\xff\xff\xa0\x00\x00\x00":      "Arrow",
		"PK\x03\x04":                            "spreadsheet",
		"PAR1\x15\x04":                          "Parquet",
		"ORC\x11\x00\x00\n\x06":                 "ORC",
		"ORC\n\x06\x12\x04\x08\x01P\x00":        "ORC",
		"Obj\x01\x04\x14avro.codec":             "Avro",
		"SEQ\x06\x19org.apache":                 "SequenceFile",
		"%PDF-1.4\n1 0 obj\n":                   "PDF",
		"\xff\xfe\x00\x00a\x00\x00\x00":         "UTF-32",
		"a\x00\t\x001\x00\n\x00":                "UTF-16",
		"\x00a\x00\t\x001\x00\n":                "UTF-16",
	} {
		if err := checkText(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %s", data, err, want)
		}
	}
}

func TestIDsThatLookLikeSignaturesAreText(t *testing.T) {
	for _, id := range []string{"PAR1", "ORC", "ORCHID", "Obj", "SEQ", "RCF", "LZIP", "BZh91AY&SY", "PK", "GIF89a", "%PDF-1.4", "ARROW1", "x", "x^", "x ", "xڀ"} {
		for _, separator := range []string{"\t", ",", "\x01", "\n"} {
			for _, rows := range []int{1, 200} {
				if err := checkText(strings.Repeat(id+separator+"12345\n", rows)); err != nil {
					t.Errorf("%q: %v", id+separator, err)
				}
			}
		}
	}
}
