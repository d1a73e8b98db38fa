package job

import (
	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/input"
	"github.com/onesort/onesort/internal/mem"
)

// probe returns a second reader of the same files, which tells the user nothing.
func (in *Input) probe() *Input {
	j := in.job
	j.Notice, j.Map, j.Merge = nil, nil, false
	return j.newInput(in.ctx, in.files)
}

// Size estimates the whole input from evenly spaced stretches of it, and leaves
// it unread. It fails for a pipe.
func (in *Input) Size() (engines.Size, error) {
	const stretches = 16
	probe := in.probe()
	defer probe.Close()
	stretch := clamp(in.files.Stored/64, 16*kib, probe.budget.splitSize)/stretches + 1
	sample := new(engines.Batch)
	var records, bytes float64
	err := probe.source.Sample(stretches, int(stretch), func(at input.Stretch, b *engines.Batch) error {
		records += at.Scale * float64(b.Len())
		bytes += at.Scale * float64(mem.FieldBytes(b))
		sample.KeyType = b.KeyType
		for r := range b.Records() {
			if int64(len(sample.Data)+len(r.Text)+len(r.Value)) <= 2*stretches*stretch {
				sample.Append(r)
			}
		}
		return nil
	})
	sample.KeyType = probe.layout.Order().KeyType
	return engines.Size{Records: int64(records), Bytes: int64(bytes), Sample: sample}, err
}

// measure reads the input, and gives check the size so far each time that it has
// doubled, and at the end. It stops at the first error.
func (in *Input) measure(sample *engines.Batch, check func(engines.Size) error) error {
	probe := in.probe()
	defer probe.Close()
	size := func() engines.Size {
		return engines.Size{Records: probe.records.Load(), Bytes: probe.bytes.Load(), Sample: sample}
	}
	var checked int64
	err := probe.Each(in.ctx, func(int, *engines.Batch) error {
		if n := probe.records.Load() + probe.bytes.Load(); n >= 2*checked {
			checked = n
			return check(size())
		}
		return nil
	})
	if err != nil {
		return err
	}
	return check(size())
}
