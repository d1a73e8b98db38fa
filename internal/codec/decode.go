package codec

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// ErrWindow is wrapped by the error for zstd data that needs more memory than it may have.
var ErrWindow = errors.New("its zstd window is over the limit")

// A Decoder decompresses any number of concatenated streams. It has no
// goroutines, so it needs no closing.
type Decoder struct {
	format Format
	window int64 // the largest that zstd data may have; 0 for any
	source countingReader
	stored *bufio.Reader
	text   io.Reader // nil until the first read
}

// NewDecoder returns a decoder of r, which it does not read yet.
func NewDecoder(r io.Reader, f Format, window int64) *Decoder {
	d := &Decoder{format: f, window: window, source: countingReader{reader: r}}
	d.stored = bufio.NewReaderSize(&d.source, 32<<10)
	return d
}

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
	if _, err := d.stored.Peek(1); err != nil {
		return nil, err // even no text compresses to a few bytes
	}
	switch d.format {
	case Gzip:
		return &streams{source: d.stored, open: gzipMembers()}, nil
	case Deflate:
		return &streams{source: d.stored, open: func(r *bufio.Reader) (io.Reader, error) { return zlib.NewReader(r) }}, nil
	case Bzip2:
		return bzip2.NewReader(d.stored), nil
	}
	options := []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true)}
	if d.window > 0 {
		options = append(options, zstd.WithDecoderMaxWindow(uint64(d.window)))
	}
	return zstd.NewReader(d.stored, options...)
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
	case errors.Is(err, io.ErrUnexpectedEOF):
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
	open    func(*bufio.Reader) (io.Reader, error)
	current io.Reader
}

func (s *streams) Read(p []byte) (n int, err error) {
	if s.current == nil {
		if _, err := s.source.Peek(1); err != nil {
			return 0, err
		}
		if s.current, err = s.open(s.source); err != nil {
			return 0, unexpected(err)
		}
	}
	if n, err = s.current.Read(p); errors.Is(err, io.EOF) {
		s.current, err = nil, nil
	}
	return n, err
}

// gzipMembers accepts zeros after the last member, as gzip does: tapes and some
// archivers pad files so. Zeros with data after them may be a hole where rows were.
func gzipMembers() func(*bufio.Reader) (io.Reader, error) {
	var member *gzip.Reader
	return func(r *bufio.Reader) (io.Reader, error) {
		if next, _ := r.Peek(1); member == nil {
			member = new(gzip.Reader)
		} else if next[0] == 0 {
			return r, skipZeros(r)
		}
		err := member.Reset(r)
		member.Multistream(false)
		return member, err
	}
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
