package parallel

import (
	"context"
	"sync"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/buckets"
	"github.com/onesort/onesort/internal/runs"
)

// An input stands between the source and the merge sort's workers. It either
// passes all the splits on to them, or puts all of them in buckets.
type input struct {
	src    engines.Source
	drifts bool // more slowly than one split would show
	sorter
	mergeSort *runs.MergeSort

	choice sync.Once
	set    *buckets.Set // nil if the splits are passed on
}

func newInput(src engines.Source, opts engines.Options) *input {
	in := &input{src: src, drifts: hasTrend(opts.Sample), mergeSort: runs.NewMergeSort(opts)}
	in.sampleSort = buckets.NewSampleSort(opts)
	return in
}

// Each implements [engines.Source].
func (in *input) Each(ctx context.Context, passOn func(split int, b *engines.Batch) error) error {
	w := in.newWorker()
	return in.src.Each(ctx, func(split int, b *engines.Batch) error {
		in.choice.Do(func() {
			if b.Len() > 0 && !in.drifts && !hasTrend(b) && !in.mergeSort.Shrinks(b) {
				in.set = in.sampleSort.NewSet(b)
			}
		})
		if in.set == nil {
			return passOn(split, b)
		}
		return w.Add(in.set, split, b)
	})
}

// hasTrend reports whether the keys of b rise or fall, if only roughly. Then the
// keys to come lie outside its splitters. It is the Cox-Stuart test, which pairs
// keys of the first half with those of the second.
func hasTrend(b *engines.Batch) bool {
	const pairs = 64
	if b == nil || b.Len() < 2*pairs {
		return false
	}
	order, half := engines.Order{KeyType: b.KeyType}, b.Len()/2
	rises := 0
	for i := range pairs {
		at := i * half / pairs
		rises += order.Compare(b.Record(half+at), b.Record(at))
	}
	// Keys in random order get so far from 0 in one input of 40,000.
	return max(rises, -rises) > pairs/2
}
