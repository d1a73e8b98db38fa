package buckets

import "github.com/onesort/onesort/engines"

// Estimate predicts the peak memory of a sample sort.
func Estimate(size engines.Size, opts engines.Options) int64 {
	ss := NewSampleSort(opts)
	whole := size.Bytes + 8*size.Records
	rows := size.Bytes + int64(float64(size.Records)*ss.rowExcess(size.Sample))
	notes := whole / pieceBytes * pieceSize

	// Each worker's last chunk in each bucket is half empty. A usual split has a
	// thousand buckets, and there are more if those have to be distributed again.
	cost := size.Records*recordCost + size.Bytes
	buckets := int64(ss.bucketCount(int(min(whole/pieceBytes/int64(8*ss.workers), 1024)))) + 2*cost/int64(ss.blockCost)
	stored := rows + notes + buckets*int64(ss.workers*ss.pool.chunkSize/2)

	// Under a cap, a 32nd is held back, and the last slab may be as large.
	return stored + stored/12 + min(ss.overhead(), cost)
}

// rowExcess returns by how many bytes a row is longer than its record's value and
// text key, on average. That is negative where keys have long prefixes.
//
// It divides the second half of the sample by splitters from the first, as the
// sort will have to divide keys that it has not seen.
func (ss *SampleSort) rowExcess(sample *engines.Batch) float64 {
	if sample == nil || sample.Len() < 2*oversampling {
		return 1 + 8
	}
	seen, unseen := sample.Slice(0, sample.Len()/2), sample.Slice(sample.Len()/2, sample.Len())
	s := newSplitters(&seen, ss.bucketCount(min(seen.Len()/4, 256)))
	var header []byte
	excess := 0
	for i, id := range new(classifier).classify(s, &unseen) {
		r, b := unseen.Record(i), &s.buckets[id]
		header = appendHeader(header[:0], sample.KeyType, len(r.Text)-len(b.prefix), len(r.Value))
		excess += len(header) + b.keySize - len(b.prefix)
	}
	return float64(excess) / float64(unseen.Len())
}
