package buckets

import (
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// A writer is one worker's share of a [Set].
type writer struct {
	number  int // among the set's writers
	tails   []tail
	streams []stream
	parts   []part
	taken   int // bytes of chunks that the current part has taken
}

// A stream is one writer's rows for one bucket. Rows run on from each chunk into
// the next, so chunks are full whatever the lengths of the rows are.
type stream struct {
	chunks []chunk
	total  size // of the finished parts
	zone   int
}

// A part is a split, or a share of a large one, and what it has added to each of
// its writer's streams. No part adds much more to one than a block can hold.
type part struct {
	split  int
	writer *writer
	added  []piece // by bucket
}

// A piece is a part's rows in one bucket.
type piece struct{ records, bytes uint32 }

const pieceSize = 8

func (s *Set) newWriter() *writer {
	w := &writer{tails: make([]tail, len(s.buckets)), streams: make([]stream, len(s.buckets))}
	for i, b := range s.buckets {
		w.tails[i] = b.newTail(s.sort.order.KeyType, s.sort.pool.chunkSize)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	w.number, s.writers = len(s.writers), append(s.writers, w)
	return w
}

// Add copies the records of a split into their buckets. A worker's splits for one
// set must come in rising order.
func (w *Worker) Add(set *Set, split int, b *engines.Batch) error {
	if w.set != set {
		w.set, w.writer = set, set.newWriter()
	}
	most := w.sort.scratch / (recordCost + set.longestPrefix)
	for from := 0; from < b.Len(); {
		left := b.Len() - from
		some := b.Slice(from, from+left/((left+most-1)/most))
		if err := w.scatter(split, &some, w.classify(set.splitters, &some)); err != nil {
			return err
		}
		from += some.Len()
	}
	return nil
}

func (w *Worker) scatter(split int, b *engines.Batch, buckets []uint16) error {
	w.prefetch()
	data, lastUsed := mem.Uncheck(b.Data), uint32(w.sort.pool.chunkSize-mem.Overrun)
	end := 0 // the records from i to here may be read with wide moves
	for i := 0; i < len(buckets); i++ {
		if end <= i {
			end = i + readable(b, i)
		}
		if b.KeyType == engines.Text {
			i += scatterTexts(w.tails, buckets[i:end], b.Texts[i:], b.Values[i:], data, lastUsed)
		} else {
			i += scatterInts(w.tails, buckets[i:end], b.Ints[i:], b.Values[i:], data, lastUsed)
		}
		if i == len(buckets) {
			break
		}
		if w.taken > w.sort.scratch {
			if err := w.endPart(split); err != nil {
				return err
			}
		}
		if err := w.addRow(buckets[i], b, i); err != nil {
			return err
		}
	}
	return w.endPart(split)
}

// readable returns how many of the next few records of b, from the one at from, may
// be read with wide moves.
func readable(b *engines.Batch, from int) int {
	const few = 1024
	n := mem.Readable(b.Values[from:min(from+few, b.Len())], b.Data)
	if b.KeyType == engines.Text {
		n = mem.Readable(b.Texts[from:][:n], b.Data)
	}
	return n
}

// prefetch asks for as much of each stream as the last part filled. A processor
// follows a few streams by itself, but not a thousand.
func (w *Worker) prefetch() {
	if len(w.parts) == 0 {
		return
	}
	chunkSize := w.sort.pool.chunkSize
	for i, last := range w.parts[len(w.parts)-1].added {
		if t := &w.tails[i]; last.bytes > 0 && t.fill.used() < chunkSize {
			mem.Prefetch(t.chunk.Bytes(t.fill.used(), min(int(last.bytes)+mem.Overrun, chunkSize-t.fill.used())))
		}
	}
}

// addRow is the slow way to add record i of b, which works for any.
func (w *Worker) addRow(bucket uint16, b *engines.Batch, i int) error {
	t := &w.tails[bucket]
	t.fill += oneRecord
	keyPart := int(t.keyPart)
	var buffer [longHeader + 8]byte
	var head, suffix []byte
	value := b.Bytes(b.Values[i])
	if b.KeyType == engines.Text {
		suffix = b.Bytes(b.Texts[i])[keyPart:]
		head = appendHeader(buffer[:0], b.KeyType, len(suffix), len(value))
	} else {
		head = appendHeader(buffer[:0], b.KeyType, keyPart, len(value))
		head = le.AppendUint64(head, uint64(b.Ints[i]))[:len(head)+keyPart]
	}
	s := &w.streams[bucket]
	for _, field := range [...][]byte{head, suffix, value} {
		for len(field) > 0 {
			if t.fill.used() == w.sort.pool.chunkSize {
				if err := w.addChunk(s, t); err != nil {
					return err
				}
			}
			n := copy(s.chunks[len(s.chunks)-1].bytes[t.fill.used():], field)
			t.fill, field = t.fill+fill(n), field[n:]
		}
	}
	return nil
}

func (w *Worker) addChunk(s *stream, t *tail) (err error) {
	spare := &w.spare[s.zone]
	if len(*spare) == 0 {
		if *spare, err = w.sort.pool.take(*spare, s.zone); err != nil {
			return err
		}
	}
	fresh := (*spare)[len(*spare)-1]
	*spare, s.chunks = (*spare)[:len(*spare)-1], append(s.chunks, fresh)
	t.chunk, t.fill = mem.Uncheck(fresh.bytes), t.fill-fill(len(fresh.bytes))
	w.taken += len(fresh.bytes)
	return nil
}

// endPart notes what each stream has gained since the last part.
func (w *Worker) endPart(split int) error {
	pool := &w.sort.pool
	if err := pool.reserve(len(w.tails) * pieceSize); err != nil {
		return err
	}
	added := make([]piece, len(w.tails))
	for i := range added {
		if t, s := &w.tails[i], &w.streams[i]; t.fill.records() > 0 {
			added[i] = piece{t.fill.records(), uint32((len(s.chunks)-1)*pool.chunkSize + t.fill.used() - s.total.bytes)}
			s.total.add(added[i].size())
			t.fill %= oneRecord
		}
	}
	if w.parts, w.taken = append(w.parts, part{split, w.writer, added}), 0; len(w.parts) == 1 {
		w.assignZones()
	}
	return nil
}

// assignZones divides the streams into zones that have grown alike so far.
func (w *writer) assignZones() {
	total, before := 1, 0
	for _, s := range w.streams {
		total += s.total.bytes
	}
	for i := range w.streams {
		s := &w.streams[i]
		s.zone, before = zones*before/total, before+s.total.bytes
	}
}

// read appends n bytes of s to dst, from the given offset.
func (s *stream) read(dst []byte, offset, n int) []byte {
	for n > 0 {
		chunkSize := len(s.chunks[0].bytes)
		rest := s.chunks[offset/chunkSize].bytes[offset%chunkSize:]
		rest = rest[:min(n, len(rest))]
		dst, offset, n = append(dst, rest...), offset+len(rest), n-len(rest)
	}
	return dst
}
