package buckets

import (
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// Sort is [Worker.Read], but returns the records in the order of the output. It
// gives their memory back to the system, so no worker may be adding records meanwhile.
func (w *Worker) Sort(b Block) *engines.Batch {
	batch := w.Read(b)
	for _, s := range w.emptied {
		mem.Release(s.bytes)
	}
	switch bucket := &b.set.buckets[b.from]; {
	case b.to > b.from+1:
		return w.sorter.Sort(batch)
	case bucket.equal:
		return batch
	default:
		return w.sorter.SortAfter(batch, len(bucket.prefix))
	}
}

// Read returns the records of b, each bucket's in input order. They are valid
// until w next reads. A block can be read only once.
func (w *Worker) Read(b Block) *engines.Batch {
	w.emptied = w.emptied[:0]
	batch, n := &w.batch, b.rows.records
	batch.KeyType, batch.Values = w.sort.order.KeyType, mem.Resize(batch.Values, n)
	if batch.KeyType == engines.Text {
		batch.Texts = mem.Resize(batch.Texts, n)
	} else {
		batch.Ints = mem.Resize(batch.Ints, n)
	}
	batch.Data = mem.Resize(batch.Data, b.room())[:0]
	done := 0
	for i := b.from; i < b.to; i++ {
		w.fetch(b, i)
		done = w.parse(b, i, done)
	}
	batch.Data = batch.Data[:len(batch.Data)+mem.Overrun] // so that the last fields can be copied in wide moves too
	return batch
}

// room returns the most data that a batch of b's records can have.
func (b Block) room() int {
	room := b.rows.bytes + mem.Overrun
	if b.set.longestPrefix > 0 {
		room += b.cost - b.rows.records*recordCost // for the keys again, with their prefixes
	}
	return room
}

// fetch brings the rows of one bucket into cache, by copying the stretch of each
// writer's stream to the batch's data.
func (w *Worker) fetch(b Block, bucket int) {
	w.cursors = append(w.cursors[:0], make([]int, len(b.set.writers))...)
	for _, p := range b.parts {
		w.cursors[p.writer.number] += int(p.added[bucket].bytes)
	}
	for i, writer := range b.set.writers {
		s, start, n := &writer.streams[bucket], 0, w.cursors[i]
		if b.offsets != nil {
			start = b.offsets[i]
		}
		w.cursors[i] = len(w.batch.Data)
		w.batch.Data = s.read(w.batch.Data, start, n)
		w.emptied = w.sort.pool.consume(s, start, start+n, w.emptied)
	}
}

// parse makes records of the rows that were fetched, from record done on, and
// returns how many records the batch then has.
func (w *Worker) parse(b Block, i, done int) int {
	batch, bucket, first := &w.batch, &b.set.buckets[i], done
	for _, p := range b.parts {
		piece, at := p.added[i], &w.cursors[p.writer.number]
		end := done + int(piece.records)
		if batch.KeyType == engines.Text {
			parseTexts(batch.Texts[done:end], batch.Values[done:end], batch.Data, *at)
		} else {
			bucket.parseInts(batch.Ints[done:end], batch.Values[done:end], batch.Data, *at)
		}
		*at, done = *at+int(piece.bytes), end
	}
	if len(bucket.prefix) > 0 {
		batch.Data = batch.Data[:restoreKeys(batch.Texts[first:done], bucket.prefix, batch.Data, len(batch.Data))]
	}
	return done
}
