package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"
)

// Hadoop does not use the stream formats of Snappy and LZ4. Its file is a series
// of blocks. Each is the size of its text, and then chunks that decode to that
// much, each after its own size. Sizes are four bytes, big end first. There is
// no checksum and no end mark.

const (
	// blockSize fits the 256 KiB buffers of Hadoop's readers even if it does not shrink.
	blockSize = 128 << 10
	// maxChunk is for a job with no cap on memory. Hadoop's default is 256 KiB.
	maxChunk = 64 << 20
)

// A blockReader reads Hadoop's blocks.
type blockReader struct {
	source io.Reader
	format Format
	limit  int // on a chunk, stored or decoded

	left           int // bytes of the block's text in chunks not yet read
	stored, buffer []byte
	text           []byte // the unread part of buffer
}

func (b *blockReader) Read(p []byte) (n int, err error) {
	for len(b.text) == 0 && err == nil {
		if b.left == 0 {
			b.left, err = b.readSize()
		} else {
			err = unexpected(b.readChunk())
		}
	}
	n = copy(p, b.text)
	b.text = b.text[n:]
	return n, err
}

func (b *blockReader) readSize() (int, error) {
	var size int32
	err := binary.Read(b.source, binary.BigEndian, &size)
	if size < 0 {
		return 0, errors.New("a size is negative")
	}
	return int(size), err
}

func (b *blockReader) readChunk() error {
	size, err := b.readSize()
	if err != nil {
		return err
	}
	if size == 0 || size > b.limit {
		return fmt.Errorf("a chunk has %d bytes, where 1 to %d can be read", size, b.limit)
	}
	b.stored = slices.Grow(b.stored[:0], size)[:size]
	if _, err := io.ReadFull(b.source, b.stored); err != nil {
		return err
	}
	room := min(b.left, b.limit)
	b.buffer = slices.Grow(b.buffer[:0], room)[:room]
	if b.format == LZ4 {
		size, err = lz4.UncompressBlock(b.stored, b.buffer)
	} else if size, err = s2.DecodedLen(b.stored); err == nil && size <= room {
		_, err = s2.Decode(b.buffer, b.stored)
	}
	if err == nil && size > room {
		err = fmt.Errorf("a chunk decodes to %d bytes, where up to %d can be read", size, room)
	}
	if err == nil {
		b.text, b.left = b.buffer[:size], b.left-size
	}
	return err
}

// blockEncoder writes blocks of one chunk each. Like Hadoop, it writes no text
// as one size of zero.
func blockEncoder(f Format) Encoder {
	var compressor lz4.Compressor
	return func(dst, src []byte) (_ []byte, err error) {
		if len(src) == 0 {
			return binary.BigEndian.AppendUint32(dst, 0), nil
		}
		for text := range slices.Chunk(src, blockSize) {
			const sizes = 8
			at, most := len(dst), max(s2.MaxEncodedLen(len(text)), lz4.CompressBlockBound(len(text)))
			dst = slices.Grow(dst, sizes+most)
			chunk, size := dst[at+sizes:at+sizes+most], 0
			if f == Snappy {
				size = len(s2.EncodeSnappyBetter(chunk, text))
			} else if size, err = compressor.CompressBlock(text, chunk); err != nil {
				return nil, err
			}
			dst = binary.BigEndian.AppendUint32(dst, uint32(len(text)))
			dst = binary.BigEndian.AppendUint32(dst, uint32(size))[:at+sizes+size]
		}
		return dst, nil
	}
}
