package reduce

import (
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/groups"
)

// Counts are the records that combining has taken in, and given in their place.
type Counts struct{ In, Out atomic.Int64 }

// Combiner returns r's Combine in the form that engines take, or nil if it has none.
func (r *Reducer) Combiner(counts *Counts) func(dst, sorted *engines.Batch) error {
	if r.Combine == nil {
		return nil
	}
	return func(dst, sorted *engines.Batch) (err error) {
		before := dst.Len()
		g := &groups.Group{Batch: sorted}
		values := g.Values
		var scratch []byte
		for g.Next() {
			record := sorted.Record(g.From)
			switch {
			case g.To-g.From == 1:
			case r.fold != nil:
				record.Value, err = r.fold(&scratch, sorted, sorted.Values[g.From:g.To])
			default:
				scratch, err = r.Combine(scratch[:0], g.Key(), values)
				record.Value = scratch
			}
			if err != nil {
				return err
			}
			dst.Append(record)
		}
		counts.In.Add(int64(sorted.Len()))
		counts.Out.Add(int64(dst.Len() - before))
		return nil
	}
}
