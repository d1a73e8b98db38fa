// Package input turns a list of files into the numbered splits that engines read.
//
// Splits are cut one at a time under a lock, and parsed in parallel. A ledger
// then takes them in order, so every run counts lines alike and reports the
// same first fault, whichever worker meets one first.
package input

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/turn"
	"github.com/onesort/onesort/job/storage"
)

// Config says how to read. Its functions are called in input order, and never
// two calls of one at once.
type Config struct {
	Rows       rows.Options
	SplitSize  int // at most LongestRow
	LongestRow int

	Notice func(message string)                                 // may be nil
	BadRow func(file string, line int64, row rows.BadRow) error // returns nil to go on
	End    func() error                                         // after the last row; may be nil
}

// Stats count what has been read so far.
type Stats struct {
	Stored  atomic.Int64 // bytes, as the files hold them
	Splits  atomic.Int64
	Records atomic.Int64
	Skipped atomic.Int64 // blank rows, titles and headers
	Missing atomic.Int64 // rows whose int was empty, NULL or the like
}

// A Source is an [engines.Source]. It must be closed.
type Source struct {
	Stats Stats

	config    Config
	ctx       context.Context // of the open files
	cancel    context.CancelFunc
	ledger    turn.Queue
	openFiles chan struct{}

	mu           sync.Mutex // held to cut a split
	unopened     []storage.Input
	current      *file
	lines        lineReader
	model        *rows.Form // the form that later files must agree with
	splits       int
	storedBefore int64 // in the files before current
	exhausted    bool
}

// New returns the source of inputs, which it opens one by one as it gets to them.
func New(ctx context.Context, inputs []storage.Input, config Config) *Source {
	s := &Source{config: config, unopened: inputs, openFiles: make(chan struct{}, maxOpenFiles)}
	s.lines.longest = config.LongestRow
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// Header returns the first header among the files opened so far, or nil.
func (s *Source) Header() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.model == nil {
		return nil
	}
	return s.model.Header
}

// ExtraSplit returns a number for one more split, once Each has found none left.
func (s *Source) ExtraSplit() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.splits++
	return s.splits - 1
}

// Close releases a file that was not read to its end. No call of Each may be running.
func (s *Source) Close() {
	s.cancel()
	if s.current != nil {
		_ = s.closeCurrent() // whatever stopped the reading is the error to report
	}
}

// A reader is one goroutine's share of a source.
type reader struct {
	*Source
	buffer []byte
	pieces []piece
	parser rows.Parser
	batch  engines.Batch
}

// Each implements [engines.Source].
func (s *Source) Each(ctx context.Context, f func(split int, b *engines.Batch) error) error {
	defer context.AfterFunc(ctx, s.cancel)() // frees whoever holds the lock and waits on a pipe
	r := reader{Source: s, buffer: make([]byte, 0, s.config.SplitSize+longStep+rows.Slack)}
	defer r.release()
	for ctx.Err() == nil {
		if more, err := r.next(ctx, f); !more || err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return ctx.Err()
}

func (r *reader) next(ctx context.Context, f func(int, *engines.Batch) error) (more bool, err error) {
	r.mu.Lock()
	if r.exhausted {
		defer r.mu.Unlock()
		mem.Release(r.lines.window)
		r.lines.window = nil
		return false, nil
	}
	sp := r.cut(r.buffer, r.pieces)
	last := r.exhausted
	if sp.borrowed {
		defer r.mu.Unlock()
	} else {
		r.mu.Unlock()
	}
	r.pieces = sp.pieces
	if sp.unloaded {
		if sp.err = r.load(&sp); sp.err != nil {
			sp.pieces = nil
		}
	}
	if err := r.parse(ctx, &sp, last); err != nil {
		return false, err
	}
	return true, f(sp.number, &r.batch)
}

// parse fills the batch from sp, and enters sp in the ledger.
func (r *reader) parse(ctx context.Context, sp *split, last bool) error {
	r.batch.Reset(r.config.Rows.KeyType)
	r.batch.Data = sp.text
	type tally struct {
		file  *file
		stats rows.Stats
	}
	var tallies []tally
	var fault error
	for _, p := range sp.pieces {
		stats := r.parser.Parse(p.file.form, &r.batch, p.from, p.to, func(row rows.BadRow) bool {
			if fault = r.ledger.Await(ctx, sp.number); fault == nil {
				fault = r.config.BadRow(p.file.name, p.file.lines+int64(row.Line)+1, row)
			}
			return fault == nil
		})
		if tallies = append(tallies, tally{p.file, stats}); fault != nil {
			break
		}
	}
	fault = cmp.Or(fault, sp.err)
	records, filled := int64(r.batch.Len()), len(sp.pieces) > 0
	enter := func() error {
		for _, t := range tallies {
			t.file.lines += int64(t.stats.Lines)
			r.Stats.Skipped.Add(int64(t.stats.Blank))
			r.Stats.Missing.Add(int64(t.stats.Missing))
		}
		r.Stats.Records.Add(records)
		if filled {
			r.Stats.Splits.Add(1)
		}
		if last && fault == nil && r.config.End != nil {
			return r.config.End()
		}
		return fault
	}
	if fault != nil {
		return r.ledger.Run(ctx, sp.number, enter)
	}
	return r.ledger.Do(sp.number, enter)
}

// release returns the reader's memory, which the output can then have.
func (r *reader) release() {
	mem.Release(r.buffer)
	mem.Release(r.batch.Ints)
	mem.Release(r.batch.Texts)
	mem.Release(r.batch.Values)
}
