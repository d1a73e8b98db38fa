package codec_test

import (
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/onesort/onesort/internal/codec"
)

func decode(cache *codec.Cache, f codec.Format, stored string) (string, error) {
	d := cache.Decoder(strings.NewReader(stored), f, 2<<20)
	defer cache.Put(d)
	text, err := io.ReadAll(d)
	return string(text), err
}

// Hadoop cuts a long write into several chunks, and follows it with an empty block.
var hadoopBlocks = map[codec.Format]string{
	codec.Snappy: "\x00\x00\x00\x04" + "\x00\x00\x00\x04\x02\x04a\t" + "\x00\x00\x00\x04\x02\x041\n",
	codec.LZ4:    "\x00\x00\x00\x04" + "\x00\x00\x00\x03\x20a\t" + "\x00\x00\x00\x03\x201\n",
}

func TestHadoopBlocks(t *testing.T) {
	var cache codec.Cache
	for f, block := range hadoopBlocks {
		if got, err := decode(&cache, f, block+"\x00\x00\x00\x00"+block); got != "a\t1\na\t1\n" || err != nil {
			t.Errorf("%s reads as %q, %v", f, got, err)
		}
		for size := range len(block) {
			if got, err := decode(&cache, f, block[:size]); err == nil {
				t.Errorf("%s cut to %d bytes reads as %q", f, size, got)
			}
		}
		for i := range 9 { // the sizes; nothing guards the text itself
			for bit := range 8 {
				damaged := []byte(block)
				damaged[i] ^= 1 << bit
				if got, err := decode(&cache, f, string(damaged)); err == nil && got != "a\t1\n" {
					t.Errorf("%s with bit %d of byte %d changed reads as %q", f, bit, i, got)
				}
			}
		}
	}
}

func TestUnreadableDataGetsItsTrueName(t *testing.T) {
	for _, c := range []struct {
		format       codec.Format
		stored, want string
	}{
		{codec.Bzip2, "BZh91AY&SYabcd\x80\x00\x00\x00", `"randomised" bzip2`},
		{codec.LZ4, "\x04\x22\x4d\x18\x64\x40\xa7\x04\x00\x00\x80", "the lz4 command's format"},
		{codec.Snappy, "\xff\x06\x00\x00sNaPpY", "Snappy's stream format"},
		{codec.Snappy, "PAR1\x15\x04\x15\x10", "Parquet"},
		{codec.Gzip, "\x28\xb5\x2f\xfd\x04\x58\x21\x00\x00a\t1\n", "ends in .zst"},
		{codec.Gzip, "\x1f\x8b\x08\x00", "cut short"},
	} {
		if _, err := decode(new(codec.Cache), c.format, c.stored); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q as %s gives %v, want %s", c.stored, c.format, err, c.want)
		}
	}
}

func TestCacheSparesSmallFilesTheirWindow(t *testing.T) {
	const files, row = 100, "\x28\xb5\x2f\xfd\x00\x58\x21\x00\x00a\t1\n" // with a window of 2 MiB
	var cache codec.Cache
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range files {
		if got, err := decode(&cache, codec.Zstd, row); got != "a\t1\n" || err != nil {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 10<<20 {
		t.Errorf("%d files allocate %d bytes", files, allocated)
	}
}
