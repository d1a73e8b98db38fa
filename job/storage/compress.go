package storage

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// WriteOptions are the terms of one output. Each may be left zero.
type WriteOptions struct {
	Memory  int64 // for all its buffers and compressors, from 1 MiB up
	Workers int   // most goroutines that compress at once
	Size    int64 // bytes expected, before compression; refused if they plainly cannot fit
}

const (
	defaultMemory = 32 << 20
	minMemory     = 1 << 20
	maxChunkSize  = 1 << 20
	minChunks     = 4
	maxChunks     = 7
	hugePage      = 2 << 20
)

func (o WriteOptions) buffers(f format) (*buffers, error) {
	memory := int(min(max(cmp.Or(o.Memory, defaultMemory), minMemory), 1<<30))
	switch f {
	case plain:
		return plainBuffers(memory), nil
	case gzipFormat, zstdFormat:
		return packingBuffers(f, memory, cmp.Or(max(o.Workers, 0), runtime.GOMAXPROCS(0)))
	}
	return nil, fmt.Errorf("%s files can be read but not written; use .gz or .zst", f)
}

func plainBuffers(memory int) *buffers {
	if memory >= maxChunks*maxChunkSize+hugePage { // one page may go to alignment
		b := newBuffers(maxChunks, maxChunkSize)
		b.huge = true
		return b
	}
	size := min(memory/minMemory*(minMemory/minChunks), maxChunkSize)
	return newBuffers(min(memory/size, maxChunks), size)
}

// An effort is a way to compress. Its memory covers a compressor and two
// chunks, each with room for its result.
type effort struct {
	memory    int
	chunkSize int
	gzipLevel int
}

var (
	roomy = effort{5 << 20, 512 << 10, 2} // higher gzip levels gain nothing on sorted numbers
	lean  = effort{minMemory, 32 << 10, gzip.StatelessCompression}
)

func packingBuffers(f format, memory, workers int) (*buffers, error) {
	e := roomy
	if memory < min(workers, 2)*roomy.memory {
		e = lean
	}
	workers = min(workers, memory/e.memory)
	b := newBuffers(2*workers, e.chunkSize)
	b.packers = make(chan packer, workers)
	for range workers {
		pack, err := newPacker(f, e)
		if err != nil {
			return nil, err
		}
		b.packers <- pack
	}
	return b, nil
}

// A packer appends src to dst as a complete gzip member or zstd frame. Both
// formats allow any number of those in a row, so chunks compress independently.
type packer func(dst, src []byte) ([]byte, error)

func newPacker(f format, e effort) (packer, error) {
	if f == zstdFormat {
		encoder, err := zstd.NewWriter(nil,
			zstd.WithEncoderLevel(zstd.SpeedFastest), // the default is slower, and no smaller on sorted rows
			zstd.WithWindowSize(e.chunkSize),
			zstd.WithEncoderConcurrency(1),
			zstd.WithLowerEncoderMem(true),
			zstd.WithAllLitEntropyCompression(true), // digits shrink even where nothing repeats
			zstd.WithZeroFrames(true))
		return func(dst, src []byte) ([]byte, error) { return encoder.EncodeAll(src, dst), nil }, err
	}
	encoder, err := gzip.NewWriterLevel(nil, e.gzipLevel)
	return func(dst, src []byte) ([]byte, error) {
		out := bytes.NewBuffer(dst)
		encoder.Reset(out)
		_, err := encoder.Write(src)
		err = cmp.Or(err, encoder.Close())
		return out.Bytes(), err
	}, err
}
