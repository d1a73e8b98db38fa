package input

import (
	"context"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/scan"
)

// A Cursor reads one file, a batch at a time. It must be closed.
type Cursor struct {
	worker worker
	file   *file
	lines  int64 // before the batch
}

// NextFile opens the next file, and returns a cursor on it; or nil if there is
// none left. It is for reading files side by side, in place of [Source.Each].
// Different cursors may be used at once, and all count in the source's stats.
func (s *Source) NextFile() (*Cursor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure == nil && s.current == nil && s.hasMore() {
		s.failure = s.openNext()
	}
	f := s.current
	if s.failure != nil || f == nil {
		return nil, s.failure
	}
	<-f.slot            // the caller decides how many files are open
	f.form.Sample = nil // which would add up
	own := newSource(s.ctx, s.accounts)
	s.current, own.current, f.slot = nil, f, nil
	return &Cursor{worker: worker{Source: own}, file: f}, nil
}

// Name returns the file's name.
func (c *Cursor) Name() string { return c.file.Name }

// Next returns the next batch that has records, or nil at the file's end. The
// batch is lent until the next call.
func (c *Cursor) Next(ctx context.Context) (*engines.Batch, error) {
	for w := &c.worker; ; {
		w.giveBack()
		c.lines = c.file.lines
		if more, err := w.read(ctx); !more || err != nil {
			return nil, err
		}
		if w.batch.Len() > 0 {
			return &w.batch, nil
		}
	}
}

// Line returns the line on which a record of the last batch starts. It parses
// that batch again, a row at a time, so it is for messages only.
func (c *Cursor) Line(record int) int64 {
	w, f := &c.worker, c.file
	text := w.split.text
	b := engines.Batch{KeyType: w.batch.KeyType, Data: text[:len(text):len(text)]}
	parser := rows.Parser{Above: w.split.above}
	from := scan.LookBehind
	for from < len(text) {
		row := f.form.Scan(text[from:])
		row.Finish()
		if parser.Parse(f.form, f.builder, &b, from, from+row.Size, func(rows.BadRow) bool { return true }); b.Len() > record {
			break
		}
		from += row.Size
	}
	return c.lines + int64(scan.CountLines(text[scan.LookBehind:from])) + 1
}

// Close releases the file and the last batch.
func (c *Cursor) Close() {
	c.worker.giveBack()
	c.worker.release()
	c.worker.Close()
}
