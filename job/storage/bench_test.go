package storage_test

import (
	"io"
	"os"
	"testing"

	"github.com/onesort/onesort/job/storage"
)

const benchSize = 64 << 20

func BenchmarkWrite(b *testing.B) {
	text := []byte(visits(benchSize))
	for _, name := range []string{"out.tsv", "out.gz", "out.zst"} {
		for size, memory := range map[string]int64{"1M": 1 << 20, "4M": 4 << 20, "32M": 32 << 20} {
			b.Run("file="+name+"/memory="+size, func(b *testing.B) {
				b.Chdir(b.TempDir())
				b.SetBytes(benchSize)
				for b.Loop() {
					out, err := local.Create(b.Context(), name, storage.WriteOptions{Memory: memory})
					check(b, err)
					_, err = out.Write(text)
					check(b, err)
					check(b, out.Commit())
				}
				info, err := os.Stat(name)
				check(b, err)
				b.ReportMetric(float64(info.Size()), "stored-B")
			})
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, suffix := range []string{".gz", ".zst"} {
		b.Run("file=in"+suffix, func(b *testing.B) {
			files{"in" + suffix: compress(b, suffix, visits(benchSize/2))}.Enter(b)
			in := listOne(b, "in"+suffix, nil)
			b.SetBytes(benchSize / 2)
			for b.Loop() {
				r, err := in.Open(b.Context())
				check(b, err)
				_, err = io.Copy(io.Discard, r)
				check(b, err)
				check(b, r.Close())
			}
		})
	}
}
