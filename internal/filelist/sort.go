package filelist

import (
	"context"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
)

const (
	batchSize     = 64 << 10
	minSortMemory = 4 << 20 // a job has that to spare while it lists its inputs
)

// A Walk calls add for each file that it finds, and stops at the first error.
type Walk func(add func(Entry) error) error

// Sort calls yield for the entries of walk in byte order of their paths, and
// once for each path.
func (l *List) Sort(ctx context.Context, walk Walk, yield func(Entry) error) error {
	opts := engines.Options{Memory: max(l.Memory, minSortMemory), Workers: 1, Spill: l.Spill}
	opts.KeyType = engines.Text
	return external.Engine{}.Sort(ctx, &source{walk}, &sink{yield: yield}, opts)
}

// A source serves one worker.
type source struct{ walk Walk }

func (s *source) Each(_ context.Context, f func(int, *engines.Batch) error) error {
	walk := s.walk
	if s.walk = nil; walk == nil {
		return nil
	}
	split, batch := 0, &engines.Batch{KeyType: engines.Text}
	var details [detailSize]byte
	err := walk(func(e Entry) error {
		batch.Append(engines.Record{Text: []byte(e.Path), Value: e.appendDetails(details[:0])})
		if len(batch.Data) < batchSize {
			return nil
		}
		defer batch.Reset(engines.Text)
		split++
		return f(split-1, batch)
	})
	if err != nil {
		return err
	}
	return f(split, batch)
}

// A sink serves one worker, whose blocks come in order.
type sink struct {
	yield func(Entry) error
	last  string
}

func (s *sink) Write(_ context.Context, _ int, b *engines.Batch) error {
	for r := range b.Records() {
		if string(r.Text) == s.last {
			continue
		}
		e := decode(r.Text, r.Value)
		s.last = e.Path
		if err := s.yield(e); err != nil {
			return err
		}
	}
	return nil
}
