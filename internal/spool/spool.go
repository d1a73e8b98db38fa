// Package spool keeps a stage's records, in order, for a second pass: one that
// must know their number first, or that sorts them again.
package spool

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/turn"
)

// A Spool is first an [engines.Sink], and then an [engines.Source] of the same
// records. What does not fit in Memory goes to a temporary file. It must be closed.
//
// Records are stored in frames, each of which becomes a split. A frame is its
// length, a checksum, and then each record's key and value. An int key takes
// eight bytes, and any text follows its length.
type Spool struct {
	KeyType    engines.KeyType
	Convert    func(dst, src *engines.Batch) // if not nil, makes the records to keep
	Memory     int
	FrameSize  int // a frame ends with the record that reaches this size
	CreateTemp func() (engines.TempFile, error)

	Size engines.Size // of what is kept; valid after the last Write

	writers mem.FreeList[frameWriter]
	queue   turn.Queue
	held    []byte // the first frames
	file    engines.TempFile
	end     int64 // of the frames, counting on from held into file

	mu     sync.Mutex // held to read a frame
	read   int64
	splits int
}

const headerSize = 8

// A frameWriter is one goroutine's scratch memory.
type frameWriter struct {
	frames    []byte
	converted engines.Batch
	size      engines.Size
}

// Write implements [engines.Sink].
func (s *Spool) Write(ctx context.Context, block int, b *engines.Batch) error {
	w := s.writers.Get()
	defer s.writers.Put(w)
	for from := 0; from < b.Len(); from = s.appendFrame(w, b, from) {
		if len(w.frames) < 4*s.FrameSize {
			continue
		}
		if err := s.queue.Await(ctx, block); err != nil { // takes the turn early
			return err
		}
		if err := s.store(w); err != nil {
			return err
		}
	}
	return s.queue.Run(ctx, block, func() error { return s.store(w) })
}

// appendFrame encodes the records of b that follow from, and returns where it stopped.
func (s *Spool) appendFrame(w *frameWriter, b *engines.Batch, from int) (to int) {
	const step = 64
	start := len(w.frames)
	frame := append(w.frames, make([]byte, headerSize)...)
	for to = from; to < b.Len() && len(frame)-start < s.FrameSize; {
		records := new(b.Slice(to, min(to+step, b.Len())))
		if to += records.Len(); s.Convert != nil {
			w.converted.Reset(s.KeyType)
			s.Convert(&w.converted, records)
			records = &w.converted
		}
		for r := range records.Records() {
			if s.KeyType == engines.Text {
				frame = appendText(frame, r.Text)
			} else {
				frame = binary.LittleEndian.AppendUint64(frame, uint64(r.Int))
			}
			frame = appendText(frame, r.Value)
			w.size.Records, w.size.Bytes = w.size.Records+1, w.size.Bytes+int64(len(r.Text)+len(r.Value))
		}
	}
	body := frame[start+headerSize:]
	binary.LittleEndian.PutUint32(frame[start:], uint32(len(body)))
	binary.LittleEndian.PutUint32(frame[start+4:], crc32.ChecksumIEEE(body))
	w.frames = frame
	return to
}

func appendText(dst, text []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
}

// store empties w, for a caller that has the turn.
func (s *Spool) store(w *frameWriter) (err error) {
	frames := w.frames
	s.Size.Records, s.Size.Bytes = s.Size.Records+w.size.Records, s.Size.Bytes+w.size.Bytes
	w.frames, w.size = w.frames[:0], engines.Size{}
	if s.file == nil && len(s.held)+len(frames) <= s.Memory {
		if s.held == nil {
			s.held = make([]byte, 0, s.Memory)
		}
		s.held = append(s.held, frames...)
	} else {
		if s.file == nil {
			if s.file, err = s.CreateTemp(); err != nil {
				return err
			}
		}
		_, err = s.file.WriteAt(frames, s.end-int64(len(s.held)))
	}
	s.end += int64(len(frames))
	return err
}

// Complete follows the last Write, and frees the memory that writing took.
func (s *Spool) Complete() error {
	for w := s.writers.Get(); cap(w.frames) > 0; w = s.writers.Get() {
		mem.Release(w.frames)
		mem.Release(w.converted.Data)
	}
	return s.queue.Check()
}

// Each implements [engines.Source].
func (s *Spool) Each(ctx context.Context, f func(split int, b *engines.Batch) error) error {
	var b engines.Batch
	for ctx.Err() == nil {
		b.Reset(s.KeyType)
		split, err := s.next(&b)
		if split < 0 || err != nil {
			return err
		}
		if err := f(split, &b); err != nil {
			return err
		}
		if len(b.Data) > 4*s.FrameSize {
			mem.Release(b.Data)
		}
	}
	return ctx.Err()
}

// next fills b with the next frame, and returns its number, or -1 at the end.
func (s *Spool) next(b *engines.Batch) (split int, err error) {
	var header [headerSize]byte
	s.mu.Lock()
	at, split := s.read+headerSize, s.splits
	if s.read >= s.end {
		s.mu.Unlock()
		return -1, nil
	}
	err = s.readAt(header[:], s.read)
	size := int64(binary.LittleEndian.Uint32(header[:]))
	s.read, s.splits = at+size, split+1
	s.mu.Unlock()

	if err == nil && at+size <= s.end {
		b.Data = mem.Resize(b.Data, int(size)+mem.Overrun)
		err = s.readAt(b.Data[:size], at)
	}
	if err != nil {
		return split, fmt.Errorf("reading back a temporary file: %w", err)
	}
	if at+size > s.end || crc32.ChecksumIEEE(b.Data[:size]) != binary.LittleEndian.Uint32(header[4:]) {
		return split, errors.New("a temporary file is damaged")
	}
	decode(b, uint32(size))
	return split, nil
}

func decode(b *engines.Batch, size uint32) {
	at := uint32(0)
	text := func() engines.Span {
		start := at + 4
		at = start + binary.LittleEndian.Uint32(b.Data[at:])
		return engines.Span{Start: start, End: at}
	}
	for at < size {
		if b.KeyType == engines.Text {
			b.Texts = append(b.Texts, text())
		} else {
			b.Ints = append(b.Ints, int64(binary.LittleEndian.Uint64(b.Data[at:])))
			at += 8
		}
		b.Values = append(b.Values, text())
	}
}

func (s *Spool) readAt(p []byte, at int64) error {
	if at < int64(len(s.held)) {
		copy(p, s.held[at:])
		return nil
	}
	if n, err := s.file.ReadAt(p, at-int64(len(s.held))); n < len(p) {
		return err
	}
	return nil
}

// Close removes the temporary file.
func (s *Spool) Close() error {
	file := s.file
	if s.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
