package runs

import (
	"github.com/klauspost/compress/zstd"
)

// compressorMemory is what compressing takes for each worker.
const compressorMemory = 768 << 10

// A codec compresses the segments of a file. Ids of digits have no repeats to
// find, so it takes an entropy coder to shrink them.
type codec struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newCodec(workers int) (c codec, err error) {
	c.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithWindowSize(frameSize), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(workers))
	if err != nil {
		return c, err
	}
	c.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
	return c, err
}

// compress shrinks the segments of run in place, where it can.
func (c codec) compress(w *Worker, run *Run) {
	for i := range run.segments {
		s := &run.segments[i]
		if len(s.frame.bytes) > frameSize {
			continue
		}
		if w.compressed = c.encoder.EncodeAll(s.pages, w.compressed[:0]); len(w.compressed) < len(s.pages) {
			s.pages, s.compressed = s.pages[:copy(s.pages, w.compressed)], true
		}
	}
}
