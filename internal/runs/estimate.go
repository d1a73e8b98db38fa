package runs

import (
	"context"

	"github.com/onesort/onesort/engines"
)

// Weigh predicts the bytes in all runs of an input. It packs the sample, if
// there is one, since ties and values of one length take far less than others.
func Weigh(size engines.Size, opts engines.Options) int64 {
	if size.Records == 0 {
		return 0
	}
	const usualOverhead = 6
	perRecord := float64(size.Bytes)/float64(size.Records) + usualOverhead
	if size.Sample != nil && size.Sample.Len() > 0 {
		perRecord = packedSize(*size.Sample, opts) / float64(size.Sample.Len())
	}
	records := float64(size.Records)
	if opts.Limit > 0 {
		records = min(records, 3*float64(opts.Limit))
	}
	return int64(records * perRecord)
}

func packedSize(sample engines.Batch, opts engines.Options) (size float64) {
	opts.Limit, opts.Combine = 0, nil
	made, _ := NewKit(opts).hire().sortSplit(context.Background(), &sample) // only a cap or a combiner can fail
	for _, run := range made {
		size += float64(run.weight)
	}
	return size
}

// Estimate predicts the memory of a sort that keeps all its runs there.
func Estimate(size engines.Size, opts engines.Options) int64 {
	weight := Weigh(size, opts)
	return weight + weight/32 + min(NewKit(opts).Scratch(), size.Records*recordCost+size.Bytes+frameSize)
}
