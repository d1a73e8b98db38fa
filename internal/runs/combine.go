package runs

import "github.com/onesort/onesort/engines"

// pack applies the combiner to a sorted batch, and makes a run of it.
func (w *Worker) pack(sorted *engines.Batch) (*Run, error) {
	if combine := w.ms.opts.Combine; combine != nil && worthCombining(w.ms.opts.Order, sorted) {
		w.combined.Reset(sorted.KeyType)
		if err := combine(&w.combined, sorted); err != nil {
			return nil, err
		}
		sorted = &w.combined
	}
	return w.writer.write(sorted)
}

// Shrinks reports whether the runs of splits like b would hold fewer records than
// the splits do, by the limit or the combiner. b must not be empty.
func (ms *MergeSort) Shrinks(b *engines.Batch) bool {
	if ms.opts.Limit > 0 || ms.opts.Combine == nil {
		return ms.opts.Limit > 0
	}
	w := ms.getWorker()
	defer ms.putWorker(w)
	first := b.Slice(0, ms.sortable(b, 0))
	return worthCombining(ms.opts.Order, w.sorter.Sort(&first))
}

// worthCombining judges from a sample whether enough records have the key of
// the one before them to pay for copying all the others.
func worthCombining(order engines.Order, sorted *engines.Batch) bool {
	const samples, leastTies = 256, 256 / 8
	if sorted.Len() <= samples {
		return sorted.Len() > 1
	}
	ties := 0
	for n := range uint32(samples) {
		// Steps of the golden ratio fall in with no pattern in the keys.
		i := int(uint64(n*0x9e3779b9) * uint64(sorted.Len()-1) >> 32)
		if order.Compare(sorted.Record(i), sorted.Record(i+1)) == 0 {
			ties++
		}
	}
	return ties >= leastTies
}
