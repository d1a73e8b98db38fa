package codec

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// An Effort is a way to compress. Its Memory covers an encoder and two chunks,
// each with room for its result.
type Effort struct {
	Memory               int
	ChunkSize            int
	gzipLevel, zlibLevel int
}

var (
	Normal    = Effort{5 << 20, 512 << 10, 2, 2} // higher levels gain nothing on sorted numbers
	LowMemory = Effort{1 << 20, 32 << 10, gzip.StatelessCompression, zlib.BestSpeed}
)

// An Encoder appends src to dst as a complete member, frame or block. Every
// format allows any number of those in a row, so chunks compress independently.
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
		w, err := gzip.NewWriterLevel(nil, e.gzipLevel)
		return streamEncoder(w), err
	case Deflate:
		w, err := zlib.NewWriterLevel(nil, e.zlibLevel)
		return streamEncoder(w), err
	case Snappy, LZ4:
		return blockEncoder(f), nil
	}
	return nil, fmt.Errorf("%s files can be read but not written; use .gz or .zst", f)
}

type resetWriter interface {
	io.WriteCloser
	Reset(io.Writer)
}

func streamEncoder(w resetWriter) Encoder {
	return func(dst, src []byte) ([]byte, error) {
		out := bytes.NewBuffer(dst)
		w.Reset(out)
		_, err := w.Write(src)
		err = cmp.Or(err, w.Close())
		return out.Bytes(), err
	}
}
