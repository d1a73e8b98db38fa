package codec

import (
	"bufio"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// ErrWindow is wrapped by the error for zstd data that needs more memory than it may have.
var ErrWindow = errors.New("its zstd window is over the limit")

var errRandomised = errors.New(`this is "randomised" bzip2 data, which Hadoop writes for repetitive text, and which is not supported; ` +
	"decompress it first, with bzip2 -d or hadoop fs -text")

// A Decoder decompresses any number of concatenated streams. It has no
// goroutines, so it needs no closing.
type Decoder struct {
	format Format
	window int64 // the most text that the data may need held at once; 0 for any
	source countingReader
	head   []byte    // the first stored bytes
	text   io.Reader // nil until the first read

	// These keep their buffers from one file to the next.
	stored *bufio.Reader
	gzip   *gzip.Reader
	zstd   *zstd.Decoder
}

// A Cache keeps one idle Decoder. To make one costs far more than to decode a
// small file, and to keep several could cost several windows of memory.
type Cache struct{ idle atomic.Pointer[Decoder] }

// Decoder returns a decoder of r, which it does not read yet.
func (c *Cache) Decoder(r io.Reader, f Format, window int64) *Decoder {
	d := c.idle.Swap(nil)
	if d == nil || d.window != window {
		d = &Decoder{window: window}
		d.stored = bufio.NewReaderSize(&d.source, 32<<10)
	}
	d.format, d.source, d.head, d.text = f, countingReader{reader: r}, d.head[:0], nil
	d.stored.Reset(&d.source)
	return d
}

// Put takes a decoder that is no longer in use.
func (c *Cache) Put(d *Decoder) { c.idle.Store(d) }

// Offset returns how many stored bytes have been decoded.
func (d *Decoder) Offset() int64 { return d.source.count - int64(d.stored.Buffered()) }

func (d *Decoder) Read(p []byte) (n int, err error) {
	if d.text == nil {
		if d.text, err = d.start(); err != nil {
			return 0, d.explain(unexpected(err))
		}
	}
	n, err = d.text.Read(p)
	return n, d.explain(err)
}

func (d *Decoder) start() (io.Reader, error) {
	if d.format == Plain {
		return d.stored, nil
	}
	head, err := d.stored.Peek(HeadSize)
	if len(head) == 0 || err != nil && !errors.Is(err, io.EOF) {
		return nil, err // even no text compresses to a few bytes
	}
	d.head = append(d.head, head...)
	switch d.format {
	case Gzip:
		return &streams{source: d.stored, open: d.openGzipMember}, nil
	case Deflate:
		return &streams{source: d.stored, open: func() (io.Reader, error) { return zlib.NewReader(d.stored) }}, nil
	case Bzip2:
		return bzip2.NewReader(d.stored), nil
	case Snappy, LZ4:
		return &blockReader{source: d.stored, format: d.format, limit: int(min(cmp.Or(d.window/2, maxChunk), maxChunk))}, nil
	}
	if d.zstd != nil {
		return d.zstd, d.zstd.Reset(d.stored)
	}
	options := []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true)}
	if d.window > 0 {
		options = append(options, zstd.WithDecoderMaxWindow(uint64(d.window)))
	}
	d.zstd, err = zstd.NewReader(d.stored, options...)
	return d.zstd, err
}

// explain tells a failure to read the stored bytes from a failure to decode them.
func (d *Decoder) explain(err error) error {
	switch {
	case err != nil && d.source.err != nil:
		return d.source.err
	case err == nil || err == io.EOF: //nolint:errorlint // only a bare EOF is a clean end
		return err
	case d.window > 0 && (errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)):
		return fmt.Errorf("%w of %s", ErrWindow, humanize.IBytes(uint64(d.window)))
	case errors.Is(err, bzip2.StructuralError("deprecated randomized files")):
		return errRandomised
	}
	if err := checkFormat(d.head, d.format); err != nil {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the %s data is cut short: %w", d.format, err)
	}
	return fmt.Errorf("the %s data is damaged: %w", d.format, err)
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// streams opens one stream after another, until the source ends between two.
type streams struct {
	source  *bufio.Reader
	open    func() (io.Reader, error)
	current io.Reader
}

func (s *streams) Read(p []byte) (n int, err error) {
	if s.current == nil {
		if _, err := s.source.Peek(1); err != nil {
			return 0, err
		}
		if s.current, err = s.open(); err != nil {
			return 0, unexpected(err)
		}
	}
	if n, err = s.current.Read(p); errors.Is(err, io.EOF) {
		s.current, err = nil, nil
	}
	return n, err
}

// openGzipMember accepts zeros after the last member, as gzip does: tapes and some
// archivers pad files so. Zeros with data after them may be a hole where rows were.
func (d *Decoder) openGzipMember() (io.Reader, error) {
	if next, _ := d.stored.Peek(1); next[0] == 0 && d.Offset() > 0 {
		return d.stored, skipZeros(d.stored)
	}
	if d.gzip == nil {
		d.gzip = new(gzip.Reader)
	}
	err := d.gzip.Reset(d.stored)
	d.gzip.Multistream(false)
	return d.gzip, err
}

func skipZeros(r io.ByteReader) error {
	for {
		switch b, err := r.ReadByte(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil || b != 0:
			return gzip.ErrHeader
		}
	}
}

// A countingReader remembers how much it has read, and any failure.
type countingReader struct {
	reader io.Reader
	count  int64
	err    error
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	r.count += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
