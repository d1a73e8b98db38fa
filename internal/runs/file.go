package runs

import (
	"bufio"
	"context"
	"hash/crc32"
	"io"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
)

// A File holds all the runs that one sort spills, so any number of them cost
// one descriptor. Only the process that wrote it ever reads it.
//
// Each segment is stored behind a header: its stored size, whose top bit says
// that it is compressed, and a checksum of the bytes and their place.
type File struct {
	temp  engines.TempFile
	name  string // for messages
	size  int64
	out   *bufio.Writer
	codec codec // set if the sort compresses
}

const (
	segmentHeaderSize = 8
	compressedBit     = 1 << 31
)

// NewFile stores runs in temp, which lies in the folder dir.
func (ms *MergeSort) NewFile(temp engines.TempFile, dir string) (f *File, err error) {
	f = &File{temp: temp, name: "spill file in " + dir, out: bufio.NewWriterSize(nil, min(ms.scratch/2, 256<<10))}
	if ms.opts.Spill.Compress {
		f.codec, err = newCodec(ms.Workers())
	}
	return f, err
}

// Close removes the file.
func (f *File) Close() error { return f.temp.Close() }

// MergeToFile makes one run in f of several, and frees them as it goes.
func (ms *MergeSort) MergeToFile(ctx context.Context, runs []*Run, workers int, f *File) (*Run, error) {
	merged := &Run{file: f, start: f.size}
	f.out.Reset(io.NewOffsetWriter(f.temp, f.size))
	var queue turn.Queue
	err := ms.merge(ctx, ms.newPartitioner(runs, true), workers, func(ctx context.Context, w *Worker, b block) error {
		if long := longRecord(b.pieces); long != nil { // goes as it is: a copy might not fit
			return queue.Run(ctx, b.number, func() error {
				merged.records++
				merged.longest = max(merged.longest, len(long))
				return f.append(segment{pages: long})
			})
		}
		part, err := w.pack(b.sort(w))
		if err != nil {
			return err
		}
		if ms.opts.Spill.Compress {
			f.codec.compress(w, part)
		}
		if err := queue.Await(ctx, b.number-workers+1); err != nil {
			return err
		}
		return queue.Do(b.number, func() error { return ms.appendPart(merged, part) })
	})
	if err != nil {
		return nil, err
	}
	merged.end = f.size
	ms.Counters().DiskRuns.Add(1)
	ms.Counters().SpilledRecords.Add(merged.records)
	ms.Counters().SpilledBytes.Add(merged.end - merged.start)
	return merged, f.out.Flush()
}

// appendPart moves the pages of part to the end of a run in a file.
func (ms *MergeSort) appendPart(run, part *Run) error {
	run.records += part.records
	run.longest = max(run.longest, part.longest)
	for _, s := range part.segments {
		if err := run.file.append(s); err != nil {
			return err
		}
		ms.pool.put(s.frame)
	}
	return nil
}

func (f *File) append(s segment) error {
	size := uint32(len(s.pages))
	if s.compressed {
		size |= compressedBit
	}
	header := le.AppendUint32(f.out.AvailableBuffer(), size)
	header = le.AppendUint32(header, checksum(f.size, size, s.pages))
	f.size += int64(segmentHeaderSize + len(s.pages))
	if _, err := f.out.Write(header); err != nil {
		return err
	}
	_, err := f.out.Write(s.pages)
	return err
}

// checksum covers a segment's place too, so that a block which is whole but
// misplaced does not pass.
func checksum(offset int64, size uint32, stored []byte) uint32 {
	return crc32.Update(uint32(offset)^uint32(offset>>32)^size, crc32.IEEETable, stored)
}
