package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/onesort/onesort/internal/codec"
	"github.com/onesort/onesort/internal/stream"
)

// ReaderMemory is the most that a [Reader] holds, besides the window of a zstd
// file: 2 MiB at zstd's default level, and up to 8 MiB at level 19. A Reader of
// gzip data or a pipe holds under 1.5 MiB, and one that has a Section nothing.
const ReaderMemory = 5 << 20

// An Input is one file or stream that [Mounts.Find] found.
type Input struct {
	Name       string
	Size       int64 // as stored; -1 for a stream that can be read only once
	Compressed bool

	// Memory, if positive, caps what a Reader holds. A zstd file is refused if
	// its window is over both 2 MiB and Memory less [ReaderMemory]. With less
	// than that, as when many files are open, the window may be a third of
	// Memory, and the decoder's own tables come on top.
	Memory int64

	// Verbatim, if set, leaves only decompression: a byte-order mark stays,
	// and no file is refused for its first bytes.
	Verbatim bool

	decoders *codec.Cache
	format   codec.Format
	open     func() (File, error)
	stream   io.Reader // the caller's own, in place of open
	modified int64     // when it was listed, in nanoseconds
	start    int64     // where in the file the input starts
}

// A Reader yields an input's text: decompressed, without a byte-order mark,
// and in UTF-8 if that mark said UTF-16. All other bytes pass unchanged.
type Reader struct {
	ctx  context.Context
	in   Input
	file File // nil for the caller's own stream

	section *io.SectionReader // the text, if it needs no decoding
	mark    int64             // bytes of byte-order mark before section
	read    int64             // bytes of section that Read has returned
	ahead   *stream.Reader    // the text otherwise
	closed  bool
}

// Open starts to read the input from its beginning. It may be called again,
// unless Size is negative. Once ctx ends, reads fail, even those that are
// waiting on a pipe.
func (in Input) Open(ctx context.Context) (*Reader, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	r := &Reader{ctx: ctx, in: in}
	open := r.openFile
	if in.Size < 0 {
		open = r.openStream
	}
	if err := open(); err != nil {
		return nil, named(in.Name, err)
	}
	return r, nil
}

func (r *Reader) openStream() (err error) {
	source := r.in.stream
	if source == nil {
		if r.file, err = stream.Open(r.ctx, r.in.open); err != nil {
			return err
		}
		source = r.file
	}
	stream.GrowPipe(source)
	r.readAhead(source)
	return nil
}

func (r *Reader) readAhead(source io.Reader) {
	opts := stream.ReadOptions{Decoders: r.in.decoders, Format: r.in.format, Memory: stream.ReadMemory, Verbatim: r.in.Verbatim}
	switch memory := r.in.Memory; {
	case memory >= ReaderMemory:
		opts.Window = max(memory-ReaderMemory, 2<<20)
	case memory > 0:
		opts.Memory, opts.Window = int(max(memory/8, 4<<10)), max(memory/3, 1<<10) // a small window is held twice
	}
	r.ahead = stream.NewReader(r.ctx, source, opts)
}

func (r *Reader) openFile() (err error) {
	if r.file, err = r.in.open(); err != nil {
		return err
	}
	if !r.in.Compressed {
		if err := r.findSection(); err != nil {
			r.file.Close()
			return err
		}
	}
	if r.section == nil {
		r.readAhead(r.file)
	}
	return nil
}

// findSection sets r.section, unless the file is in UTF-16.
func (r *Reader) findSection() error {
	head := make([]byte, min(r.in.Size+1, codec.HeadSize)) // a file in /proc has more than its size
	n, err := r.file.ReadAt(head, r.in.start)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if int64(n) != min(r.in.Size, codec.HeadSize) {
		return errResized
	}
	if head = head[:n]; r.in.Verbatim {
		head = nil
	}
	size, utf16 := codec.BOM(head)
	if err := codec.CheckText(head); err != nil || utf16 != nil {
		return err
	}
	r.mark = int64(size)
	r.section = io.NewSectionReader(checkedFile{r}, r.in.start+r.mark, r.in.Size-r.mark)
	return nil
}

// Read implements [io.Reader]. Its errors name the file.
func (r *Reader) Read(p []byte) (int, error) {
	if r.section != nil {
		n, err := r.section.ReadAt(p, r.read)
		r.read += int64(n)
		return n, err
	}
	n, err := r.ahead.Read(p)
	if err != io.EOF && r.ctx.Err() == nil { //nolint:errorlint // only a bare EOF is a clean end
		err = named(r.in.Name, err)
	}
	return n, err
}

// Section returns the same bytes as Read, for reading in parallel, or nil if
// they need decoding or come from a stream. If the file turns out shorter than
// the section, that is an error other than io.EOF.
func (r *Reader) Section() *io.SectionReader { return r.section }

// Stored returns how many bytes of the input, as stored, lie behind the text
// that Read has returned. Within compressed data it is an estimate.
func (r *Reader) Stored() int64 {
	if r.section != nil {
		return r.mark + r.read
	}
	return r.ahead.Stored()
}

// HasBOM reports whether the input began with a byte-order mark, which is no
// part of its text. Without a Section, that is known once Read has returned.
func (r *Reader) HasBOM() bool {
	return r.mark > 0 || r.ahead != nil && r.ahead.HasBOM()
}

// Close releases the input, and reports a file that has changed since it was listed.
func (r *Reader) Close() error {
	if r.closed {
		return nil
	}
	r.closed = true
	if r.in.Size < 0 {
		return r.closeStream()
	}
	if r.ahead != nil {
		<-r.ahead.Stop()
	}
	err := r.checkUnchanged()
	if closeErr := r.file.Close(); err == nil {
		err = closeErr
	}
	return named(r.in.Name, err)
}

func (r *Reader) closeStream() (err error) {
	stopped := r.ahead.Stop()
	if r.file != nil {
		err = r.file.Close() // interrupts a read
	}
	stream.AwaitBriefly(stopped)
	return named(r.in.Name, err)
}

var errResized = errors.New("the file changed size while it was being read")

func (r *Reader) checkUnchanged() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	if size := info.Size() - r.in.start; size != r.in.Size {
		return fmt.Errorf("%w, from %d to %d bytes", errResized, r.in.Size, size)
	}
	if info.ModTime().UnixNano() != r.in.modified {
		return errors.New("the file changed while it was being read")
	}
	return nil
}

// checkedFile serves a section, which never asks for more than the file had.
type checkedFile struct{ *Reader }

func (f checkedFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := context.Cause(f.ctx); err != nil {
		return 0, err
	}
	n, err := f.file.ReadAt(p, offset)
	if n == len(p) {
		return n, nil
	}
	if errors.Is(err, io.EOF) {
		err = errResized
	}
	return n, named(f.in.Name, err)
}

// A borrowedFile reads the caller's file without moving or closing it.
type borrowedFile struct {
	*os.File
	rest io.Reader
}

func borrow(f *os.File, offset int64) File {
	return borrowedFile{f, io.NewSectionReader(f, offset, math.MaxInt64-offset)}
}

func (f borrowedFile) Read(p []byte) (int, error) { return f.rest.Read(p) }
func (f borrowedFile) Close() error               { return nil }
