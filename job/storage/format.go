package storage

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// A format is a kind of compression, named by its suffix.
type format string

const (
	plain         format = ""
	gzipFormat    format = ".gz"
	bzip2Format   format = ".bz2"
	zstdFormat    format = ".zst"
	deflateFormat format = ".deflate" // zlib, as Hadoop's DefaultCodec writes it
)

func formatOf(name string) (format, error) {
	switch suffix := format(strings.ToLower(path.Ext(name))); suffix {
	case gzipFormat, bzip2Format, zstdFormat, deflateFormat:
		return suffix, nil
	case ".snappy", ".lz4", ".xz", ".zip", ".xlsx", ".parquet", ".orc":
		return plain, fmt.Errorf("%s files are not supported; use text, plain or compressed as .gz or .zst", suffix)
	}
	return plain, nil
}

// decompress reads any number of concatenated streams. No decoder that it
// returns has goroutines, so none needs closing.
func (f format) decompress(r *bufio.Reader, memory int64) (io.Reader, error) {
	if f == plain {
		return r, nil
	}
	if _, err := r.Peek(1); err != nil {
		return nil, unexpected(err) // even no text compresses to a few bytes
	}
	switch f {
	case gzipFormat:
		return &gzipMembers{source: r}, nil
	case bzip2Format:
		return bzip2.NewReader(r), nil
	case deflateFormat:
		return &zlibStreams{source: r}, nil
	}
	options := []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true)}
	if memory > 0 {
		options = append(options, zstd.WithDecoderMaxWindow(zstdWindow(memory)))
	}
	return zstd.NewReader(r, options...)
}

// zstdWindow is the largest window that a Reader can decode within memory.
func zstdWindow(memory int64) uint64 {
	return uint64(max(memory-ReaderMemory, 2<<20))
}

// explain words a decoder's error for the user.
func (f format) explain(err error, memory int64) error {
	switch {
	case f == plain:
		return err
	case memory > 0 && (errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)):
		return fmt.Errorf("%w of %s; raise --memory, or decompress it first", ErrWindow, humanize.IBytes(zstdWindow(memory)))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s data is cut short: %w", f, err)
	}
	return fmt.Errorf("the %s data is damaged: %w", f, err)
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// zlibStreams goes on where zlib's own reader stops, at the end of a stream.
type zlibStreams struct {
	source  *bufio.Reader
	current io.Reader
}

func (z *zlibStreams) Read(p []byte) (n int, err error) {
	if z.current == nil {
		if _, err := z.source.Peek(1); err != nil {
			return 0, err
		}
		if z.current, err = zlib.NewReader(z.source); err != nil {
			return 0, unexpected(err)
		}
	}
	if n, err = z.current.Read(p); errors.Is(err, io.EOF) {
		z.current, err = nil, nil
	}
	return n, err
}

// gzipMembers accepts zeros after the last member, as gzip does. Tapes and some
// archivers pad files so.
type gzipMembers struct {
	source   *bufio.Reader
	member   gzip.Reader
	started  bool
	inMember bool
}

func (g *gzipMembers) Read(p []byte) (n int, err error) {
	if !g.inMember {
		if next, err := g.source.Peek(1); err != nil {
			return 0, err
		} else if g.started && next[0] == 0 {
			return 0, skipZeros(g.source)
		}
		if err := g.member.Reset(g.source); err != nil {
			return 0, unexpected(err)
		}
		g.member.Multistream(false)
		g.started, g.inMember = true, true
	}
	if n, err = g.member.Read(p); errors.Is(err, io.EOF) {
		g.inMember, err = false, nil
	}
	return n, err
}

// skipZeros returns io.EOF if nothing else is left. Zeros with data after them
// may be a hole where rows were.
func skipZeros(r io.ByteReader) error {
	for {
		if b, err := r.ReadByte(); err != nil {
			return err
		} else if b != 0 {
			return gzip.ErrHeader
		}
	}
}
