package codec

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// An Effort is a way to compress. Its Memory covers an encoder and two chunks,
// each with room for its result.
type Effort struct {
	Memory    int
	ChunkSize int
	gzipLevel int
}

var (
	Normal    = Effort{5 << 20, 512 << 10, 2} // higher gzip levels gain nothing on sorted numbers
	LowMemory = Effort{1 << 20, 32 << 10, gzip.StatelessCompression}
)

// An Encoder appends src to dst as a complete gzip member or zstd frame. Both
// formats allow any number of those in a row, so chunks compress independently.
type Encoder func(dst, src []byte) ([]byte, error)

// NewEncoder returns an encoder for one goroutine at a time.
func NewEncoder(f Format, e Effort) (Encoder, error) {
	switch f {
	case Zstd:
		encoder, err := zstd.NewWriter(nil,
			zstd.WithEncoderLevel(zstd.SpeedFastest), // the default is slower, and no smaller on sorted rows
			zstd.WithWindowSize(e.ChunkSize),
			zstd.WithEncoderConcurrency(1),
			zstd.WithLowerEncoderMem(true),
			zstd.WithAllLitEntropyCompression(true), // digits shrink even where nothing repeats
			zstd.WithZeroFrames(true))
		return func(dst, src []byte) ([]byte, error) { return encoder.EncodeAll(src, dst), nil }, err
	case Gzip:
		encoder, err := gzip.NewWriterLevel(nil, e.gzipLevel)
		return func(dst, src []byte) ([]byte, error) {
			out := bytes.NewBuffer(dst)
			encoder.Reset(out)
			_, err := encoder.Write(src)
			err = cmp.Or(err, encoder.Close())
			return out.Bytes(), err
		}, err
	}
	return nil, fmt.Errorf("%s files can be read but not written; use .gz or .zst", f)
}
