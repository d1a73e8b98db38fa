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

// buffers divides the memory among chunks and compressors.
func (o WriteOptions) buffers(f format) (*buffers, error) {
	memory := int(min(max(cmp.Or(o.Memory, defaultMemory), minMemory), 1<<30))
	if f == plain && memory >= maxChunks*maxChunkSize {
		b := newBuffers(min(maxChunks, (memory-hugePage)/maxChunkSize), maxChunkSize)
		b.huge = true
		return b, nil
	}
	if f == plain {
		const unit = minMemory / minChunks
		size := min(memory/minChunks/unit*unit, maxChunkSize)
		return newBuffers(min(memory/size, maxChunks), size), nil
	}
	if f != gzipFormat && f != zstdFormat {
		return nil, fmt.Errorf("%s files can be read but not written; use .gz or .zst", f)
	}

	// A worker needs a compressor and two chunks, each with room for its result.
	const roomyChunk, roomyWorker = 512 << 10, 5 << 20
	workers := min(cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), memory/roomyWorker)
	size, lean := roomyChunk, workers < 1
	if lean {
		workers, size = 1, 32<<10
	}
	b := newBuffers(2*workers, size)
	b.packers = make(chan packer, workers)
	for range workers {
		pack, err := newPacker(f, size, lean)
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

func newPacker(f format, chunkSize int, lean bool) (packer, error) {
	if f == zstdFormat {
		level := zstd.SpeedDefault
		if lean {
			level = zstd.SpeedFastest
		}
		encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(chunkSize), zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
		return func(dst, src []byte) ([]byte, error) { return encoder.EncodeAll(src, dst), nil }, err
	}

	level := gzip.DefaultCompression
	if lean {
		level = gzip.StatelessCompression
	}
	encoder, err := gzip.NewWriterLevel(nil, level)
	return func(dst, src []byte) ([]byte, error) {
		out := bytes.NewBuffer(dst)
		encoder.Reset(out)
		_, err := encoder.Write(src)
		err = cmp.Or(err, encoder.Close())
		return out.Bytes(), err
	}, err
}
