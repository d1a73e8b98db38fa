package runs

import (
	"context"

	"github.com/onesort/onesort/engines"
)

// PackedSize predicts the bytes in all runs of an input. It packs the sample, if
// there is one, since ties and values of one length take far less than others.
func PackedSize(size engines.Size, opts engines.Options) int64 {
	if size.Records == 0 {
		return 0
	}
	const usualOverhead = 6
	perRecord := float64(size.Bytes)/float64(size.Records) + usualOverhead
	if size.Sample != nil && size.Sample.Len() > 0 {
		perRecord = packedSample(*size.Sample, opts) / float64(size.Sample.Len())
	}
	records := float64(size.Records)
	if opts.Limit > 0 {
		records = min(records, 3*float64(opts.Limit))
	}
	return int64(records * perRecord)
}

func packedSample(sample engines.Batch, opts engines.Options) (size float64) {
	opts.Limit, opts.Combine = 0, nil
	made, _ := NewMergeSort(opts).getWorker().sortSplit(context.Background(), &sample) // only a cap or a combiner can fail
	for _, run := range made {
		size += float64(run.memory)
	}
	return size
}

// Estimate predicts the memory of a sort that keeps all its runs there.
func Estimate(size engines.Size, opts engines.Options) int64 {
	packed := PackedSize(size, opts)
	return packed + packed/32 + min(NewMergeSort(opts).Scratch(), size.Records*recordCost+size.Bytes+frameSize)
}
