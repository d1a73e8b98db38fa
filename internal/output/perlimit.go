package output

import (
	"context"
	"sort"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/turn"
)

// A PerLimit is an [engines.Sink] that passes on only the first Limit records
// of each group.
type PerLimit struct {
	Next  engines.Sink
	Limit int64
	Same  func(a, b engines.Record) bool // whether two records are of one group

	queue turn.Queue
	last  engines.Record // a key of the group that the blocks so far end in
	seen  int64          // records of that group
}

// Write implements [engines.Sink].
func (p *PerLimit) Write(ctx context.Context, block int, b *engines.Batch) error {
	kept := engines.Batch{KeyType: b.KeyType, Data: b.Data}
	if err := p.queue.Run(ctx, block, func() error { p.keep(&kept, b); return nil }); err != nil {
		return err
	}
	return p.Next.Write(ctx, block, &kept)
}

func (p *PerLimit) keep(kept, b *engines.Batch) {
	for from, to := 0, 0; from < b.Len(); from = to {
		key := b.Record(from)
		if from > 0 || p.seen > 0 && !p.Same(p.last, key) {
			p.seen = 0
		}
		to = p.groupEnd(b, from)
		first := b.Slice(from, from+int(min(int64(to-from), max(p.Limit-p.seen, 0))))
		kept.Ints, kept.Texts = append(kept.Ints, first.Ints...), append(kept.Texts, first.Texts...)
		kept.Values = append(kept.Values, first.Values...)
		if p.seen += int64(to - from); to == b.Len() {
			p.last = engines.Record{Int: key.Int, Text: append(p.last.Text[:0], key.Text...)}
		}
	}
}

// groupEnd gallops, so that small groups and large ones are both cheap.
func (p *PerLimit) groupEnd(b *engines.Batch, from int) int {
	key := b.Record(from)
	past := func(n int) bool { return from+n >= b.Len() || !p.Same(key, b.Record(from+n)) }
	step := 1
	for !past(step) {
		step *= 2
	}
	return from + step/2 + 1 + sort.Search(step-step/2-1, func(i int) bool { return past(step/2 + 1 + i) })
}
