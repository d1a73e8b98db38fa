package storage

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/onesort/onesort/internal/codec"
	"github.com/onesort/onesort/internal/stream"
)

// WriteOptions are the terms of one output. Each may be left zero.
type WriteOptions struct {
	Memory  int64 // for all its buffers and compressors, from 1 MiB up
	Workers int   // most goroutines that compress at once
	Size    int64 // bytes expected, before compression; refused if they do not fit

	// Compression is the suffix of a format: ".gz", ".zst", ".deflate", or
	// Hadoop's ".snappy" or ".lz4". A folder's parts get it added to their names.
	// For a file, the default is what its name ends in.
	Compression string
}

func (o WriteOptions) checkSpace(t target) error {
	if o.Compression != "" {
		return nil // there is no telling how small it will be
	}
	return checkSpace(t.disk, parent(t.path), o.Size)
}

// An Output is a file or stream being written, by one goroutine at a time.
// Writes are buffered, so a failure may surface in a later Write or in Commit.
// Every Output must be committed or aborted.
type Output struct {
	name   string
	ctx    context.Context
	buffer *stream.Writer
	sink   sink // nil once finished
}

// A sink is where an Output's bytes go.
type sink interface {
	writer() io.Writer
	commit(ctx context.Context) error

	// abort follows a failed commit too. A write may be running until stopped is closed.
	abort(stopped <-chan struct{})
}

// Create starts a file that appears at path, whole, on Commit. Until then any
// earlier file there is untouched; then the new one takes its permissions. A
// symbolic link is followed, and a device or FIFO is written directly. A name
// that ends in .gz or .zst is compressed.
func (m Mounts) Create(ctx context.Context, path string, opts WriteOptions) (*Output, error) {
	if opts.Compression == "" {
		format, err := codec.ForName(path)
		if format == codec.Snappy || format == codec.LZ4 { // the name would promise the usual stream format
			err = fmt.Errorf("%s is written only as Hadoop's part files; use .gz or .zst", format)
		}
		if err != nil {
			return nil, named(path, err)
		}
		opts.Compression = string(format)
	}
	buffers, err := stream.NewBuffers(codec.Format(opts.Compression), opts.Memory, opts.Workers)
	if err != nil {
		return nil, named(path, err)
	}
	sink, err := m.createSink(ctx, path, opts)
	if err != nil {
		return nil, named(path, err)
	}
	return newOutput(ctx, path, sink, buffers), nil
}

func (m Mounts) createSink(ctx context.Context, path string, opts WriteOptions) (sink, error) {
	t, err := m.locateTarget(ctx, path)
	switch {
	case err != nil:
		return nil, err
	case t.direct:
		device, err := stream.Open(ctx, func() (io.WriteCloser, error) { return t.disk.OpenDevice(t.path) })
		if err != nil {
			return nil, err
		}
		stream.GrowPipe(device)
		return streamSink{device, device.Close}, nil
	case t.folder || t.old != nil && t.old.IsDir():
		return nil, ErrIsFolder
	case t.old != nil:
		if err := t.disk.CheckReplace(t.path); err != nil {
			return nil, err
		}
	}
	if err := opts.checkSpace(t); err != nil {
		return nil, err
	}
	return newDraft(t)
}

// Stream returns an Output that holds 1 MiB and passes its bytes to w, which it
// does not close. Once ctx ends, writes fail, even those that are waiting on a pipe.
func Stream(ctx context.Context, w io.Writer) *Output {
	stream.GrowPipe(w)
	sink := streamSink{w, func() error { return nil }}
	return newOutput(ctx, "stdout", sink, stream.SmallBuffers())
}

func newOutput(ctx context.Context, name string, sink sink, b *stream.Buffers) *Output {
	return &Output{name, ctx, stream.NewWriter(ctx, sink.writer(), b), sink}
}

// Write implements [io.Writer]. Its errors name the output.
func (o *Output) Write(p []byte) (int, error) {
	n, err := o.buffer.Write(p)
	return n, named(o.name, err)
}

// Commit completes the output. If it fails, the output is aborted.
func (o *Output) Commit() error {
	defer o.Abort()
	err := o.buffer.Flush()
	if err == nil {
		err = o.sink.commit(o.ctx)
	}
	if err == nil {
		o.buffer.Stop()
		o.sink = nil
	}
	return named(o.name, err)
}

// Abort discards the output, as far as it has not gone to a stream. After
// Commit it does nothing.
func (o *Output) Abort() {
	if o.sink != nil {
		o.sink.abort(o.buffer.Stop())
		o.sink = nil
	}
}

// A streamSink cannot take back what it has written.
type streamSink struct {
	io.Writer
	close func() error
}

func (s streamSink) writer() io.Writer { return s.Writer }

func (s streamSink) commit(context.Context) error { return s.close() }

func (s streamSink) abort(stopped <-chan struct{}) {
	_ = s.close() // interrupts a write
	stream.AwaitBriefly(stopped)
}

// A fileSink writes a file under its final name, in a folder that is staged.
type fileSink struct {
	NewFile
	closed bool
}

func (f *fileSink) writer() io.Writer { return f.NewFile }

func (f *fileSink) commit(context.Context) error { return cmp.Or(f.Sync(), f.close()) }

func (f *fileSink) abort(stopped <-chan struct{}) {
	<-stopped
	_ = f.close()
}

func (f *fileSink) close() error {
	if f.closed {
		return nil
	}
	f.closed = true
	return f.Close()
}
