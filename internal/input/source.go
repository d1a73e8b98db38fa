// Package input turns a list of files into the numbered splits that engines read.
//
// Each split goes through five steps, of which the costly two run in parallel:
//
//  1. Claim, under a lock: take the next bytes of the input, wherever they end.
//     A stream is read here. Of a plain file only the range is noted.
//  2. Load, in parallel: read that range.
//  3. Cut, in the order of the splits: put the unfinished row of the split
//     before in front, and pass this one's unfinished row on. Every split thus
//     starts at a row, and nobody has to guess whether a line end is in quotes.
//  4. Parse, in parallel.
//  5. Enter the counts in a ledger, in order. So every run numbers lines alike
//     and reports the same first fault, whichever worker meets one first.
package input

import (
	"cmp"
	"context"
	"sync"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/scan"
	"github.com/onesort/onesort/internal/turn"
)

// Config says how to read. Notice, BadRow and End are called in input order,
// and never two at once.
type Config struct {
	Form       form.Options
	SplitSize  int // at most LongestRow
	LongestRow int

	// Builder is called for each file, in order.
	// [Source.Start] and [Source.Sample] may show it a file ahead of its turn.
	// The form's Sample is dropped when it returns.
	Builder func(*form.Form) (rows.Builder, error)
	KeyType func() engines.KeyType // of the builders' records

	Notice  func(message string)                                 // may be nil
	BadRow  func(file string, line int64, row rows.BadRow) error // returns nil to go on
	FileEnd func(file int, lines int64)                          // after a file's last row; may be nil
	End     func() error                                         // after the last row of all; may be nil
}

// A Source is an [engines.Source]. It must be closed.
type Source struct {
	*accounts

	ctx       context.Context // of the open files
	cancel    context.CancelFunc
	openFiles chan struct{}

	mu      sync.Mutex // held to claim a split
	file    func(i int) File
	next    int // the first file that is not yet open
	count   int
	current *file
	splits  int
	ended   bool  // no split is left to claim
	failure error // of Start

	cuts   turn.Queue
	cutter cutter
	ledger turn.Queue
}

// New returns the source of so many files, which it opens one by one as it gets to them.
func New(ctx context.Context, count int, file func(i int) File, config Config) *Source {
	s := newSource(ctx, &accounts{config: config, files: count})
	s.count, s.file = count, file
	return s
}

func newSource(ctx context.Context, a *accounts) *Source {
	s := &Source{accounts: a, openFiles: make(chan struct{}, maxOpenFiles)}
	s.cutter = cutter{longestRow: a.config.LongestRow, carry: make([]byte, scan.LookBehind)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// Start shows files to Config.Builder until one has records, so that what it
// settles is known before the first split. Each works without it.
func (s *Source) Start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure == nil && s.splits == 0 && s.current == nil {
		s.failure = s.start()
	}
	return s.failure
}

func (s *Source) start() error {
	for s.next < s.count {
		if err := s.openNext(); err != nil {
			return err
		}
		f := s.current
		if f.sampled {
			return nil
		}
		if rest, err := f.Peek(1); err != nil || len(rest) > 0 {
			return cmp.Or(err, s.lookAhead())
		}
		if err := s.closeCurrent(); err != nil {
			return err
		}
		if err := s.enter(tally{piece: piece{file: f, last: true}}); err != nil {
			return err
		}
	}
	return nil
}

// lookAhead goes on past a file that starts with bad rows only. That file keeps
// its place, so the others are opened again in their turn.
func (s *Source) lookAhead() error {
	for i := s.next; i < s.count && s.file(i).Size >= 0; i++ {
		f, err := s.open(i)
		if err != nil {
			return err
		}
		if err := f.reader.Close(); err != nil || f.sampled {
			return err
		}
	}
	return nil
}

// Each implements [engines.Source].
func (s *Source) Each(ctx context.Context, f func(split int, b *engines.Batch) error) error {
	defer context.AfterFunc(ctx, s.cancel)() // frees whoever holds the lock and waits on a pipe
	w := worker{Source: s}
	defer w.release()
	for ctx.Err() == nil {
		more, err := w.read(ctx)
		if more && err == nil {
			err = f(w.split.number, &w.batch)
		}
		if w.giveBack(); !more || err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return ctx.Err()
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

// Forms reads just the top of each file, and returns the form that a [Source]
// would parse it by, without its sample.
func Forms(ctx context.Context, count int, file func(i int) File, config Config) ([]*form.Form, error) {
	s := New(ctx, count, file, config)
	defer s.Close()
	forms := make([]*form.Form, count)
	for i := range forms {
		f, err := s.open(i)
		if err != nil {
			return nil, err
		}
		if err := f.reader.Close(); err != nil {
			return nil, err
		}
		s.enterTop(f)
		forms[i] = f.form
	}
	s.noticeUnshown()
	return forms, nil
}
