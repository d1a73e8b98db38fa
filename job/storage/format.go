package storage

import (
	"bufio"
	"bytes"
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

// headSize is enough of a file to see a byte-order mark or a signature.
const headSize = 4

// checkText refuses a file whose first bytes show that it is not the text that
// its name promises. Sorting it would give nonsense, or a puzzling error.
func checkText(head []byte) error {
	for _, kind := range []struct{ signature, advice string }{
		{"\x1f\x8b\x08", "gzip data; decompress it, or give it a name that ends in .gz"},
		{"\x28\xb5\x2f\xfd", "zstd data; decompress it, or give it a name that ends in .zst"},
		{"\xfd7zX", "xz data; decompress it first"},
		{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as text"},
		{"\xff\xfe\x00\x00", "UTF-32 text; save it as UTF-8"},
		{"\x00\x00\xfe\xff", "UTF-32 text; save it as UTF-8"},
	} {
		if bytes.HasPrefix(head, []byte(kind.signature)) {
			return errors.New("this is " + kind.advice)
		}
	}
	return nil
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
		return gzip.NewReader(r)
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
