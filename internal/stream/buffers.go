package stream

import (
	"cmp"
	"runtime"

	"github.com/onesort/onesort/internal/codec"
	"github.com/onesort/onesort/internal/mem"
)

const (
	defaultMemory = 32 << 20
	minMemory     = 1 << 20
	maxChunkSize  = 1 << 20
	minChunks     = 4
	maxChunks     = 7
)

// Buffers are the memory of a Writer, which the next Writer can take over.
// Chunks are made on demand, so that a small output costs little.
type Buffers struct {
	chunkSize int
	unmade    int
	free      chan *chunk
	encoders  chan codec.Encoder // nil without compression

	huge bool   // chunks after the first are cut from huge pages
	slab []byte // what is left of those
}

type chunk struct {
	data    []byte
	encoded []byte
	ready   chan error // receives once encoded is complete
}

// NewBuffers divides memory, from 1 MiB up, among chunks and up to workers
// encoders. Either may be zero for a default.
func NewBuffers(f codec.Format, memory int64, workers int) (*Buffers, error) {
	size := int(min(max(cmp.Or(memory, defaultMemory), minMemory), 1<<30))
	if f == codec.Plain {
		return plainBuffers(size), nil
	}
	workers = cmp.Or(max(workers, 0), runtime.GOMAXPROCS(0))
	effort := codec.Normal
	if size < min(workers, 2)*effort.Memory {
		effort = codec.LowMemory
	}
	workers = min(workers, size/effort.Memory)
	b := newBuffers(2*workers, effort.ChunkSize)
	b.encoders = make(chan codec.Encoder, workers)
	for range workers {
		encoder, err := codec.NewEncoder(f, effort)
		if err != nil {
			return nil, err
		}
		b.encoders <- encoder
	}
	return b, nil
}

// SmallBuffers hold 1 MiB, and do not compress.
func SmallBuffers() *Buffers { return plainBuffers(minMemory) }

func plainBuffers(memory int) *Buffers {
	if memory >= maxChunks*maxChunkSize+mem.HugePage { // one page may go to alignment
		b := newBuffers(maxChunks, maxChunkSize)
		b.huge = true
		return b
	}
	size := min(memory/minMemory*(minMemory/minChunks), maxChunkSize)
	return newBuffers(min(memory/size, maxChunks), size)
}

func newBuffers(chunks, chunkSize int) *Buffers {
	return &Buffers{chunkSize: chunkSize, unmade: chunks, free: make(chan *chunk, chunks)}
}

func (b *Buffers) makeChunk() *chunk {
	if len(b.slab) == 0 {
		if first := b.unmade == cap(b.free); b.huge && !first {
			b.slab = hugePages(b.unmade * b.chunkSize)
		} else {
			b.slab = make([]byte, b.chunkSize)
		}
	}
	c := &chunk{data: b.slab[:0:b.chunkSize], ready: make(chan error, 1)}
	b.slab = b.slab[b.chunkSize:]
	b.unmade--
	return c
}
