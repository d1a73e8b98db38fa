package input

import (
	"cmp"
	"context"
	"fmt"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/scan"
)

// A worker is one goroutine's share of a source.
type worker struct {
	*Source
	buffer []byte
	split  split
	batch  engines.Batch
}

// headroom is the longest unfinished row that is put in front of a split in the
// worker's own buffer. Longer rows are parsed one at a time, in the cutter's.
func (w *worker) headroom() int { return min(max(w.config.SplitSize/4, 1<<10), 256<<10) }

// read fills the batch from the next split, if there is one. The caller must
// call giveBack when it has done with the batch, even after an error.
func (w *worker) read(ctx context.Context) (more bool, err error) {
	room, sp := w.headroom(), &w.split
	if size := room + w.config.SplitSize + scan.Slack; cap(w.buffer) < size {
		w.buffer = make([]byte, size)
	}
	clear(sp.pieces)
	*sp = split{text: w.buffer[:room], pieces: sp.pieces[:0], above: sp.above}

	w.mu.Lock()
	if more = !w.ended; more {
		w.claim(sp)
	}
	w.mu.Unlock()
	if !more {
		return false, nil
	}
	if sp.unloaded {
		if sp.err = sp.pieces[0].file.load(sp.text[room:], sp.offset); sp.err != nil {
			sp.pieces = nil
		}
	}
	if err := w.cuts.Await(w.ctx, sp.number); err != nil {
		return false, err
	}
	if w.cutter.cut(sp, room); !sp.borrowed {
		w.passTurn()
	}
	return true, w.parse(ctx)
}

func (w *worker) passTurn() {
	_ = w.cuts.Do(w.split.number, func() error { return nil }) // no step of this queue fails
}

// giveBack ends the loan of the batch.
func (w *worker) giveBack() {
	data := w.batch.Data
	if w.batch.Data = nil; w.split.borrowed {
		mem.Release(data)
		mem.Release(w.split.text)
		w.cutter.spare, w.split.borrowed = w.split.text, false
		w.passTurn()
	}
}

func (a *accounts) parser() *rows.Parser {
	if p, ok := a.parsers.Get().(*rows.Parser); ok {
		p.Above = nil
		return p
	}
	return &rows.Parser{LongestRow: a.config.LongestRow, Printer: a.config.Form.Printer}
}

// parse fills the batch from the split, and enters that in the ledger.
func (w *worker) parse(ctx context.Context) error {
	sp, b, parser := &w.split, &w.batch, w.parser()
	b.Reset(w.config.KeyType())
	b.Data = sp.text
	tallies := make([]tally, 0, len(sp.pieces))
	var fault error
	from := scan.LookBehind
	parser.Above = sp.above
	for _, p := range sp.pieces {
		var t tally
		if t, fault = w.parsePiece(ctx, parser, p, from); fault != nil {
			t.last = false
		}
		if tallies, from = append(tallies, t), from+p.size; fault != nil {
			break
		}
		parser.Above = nil // the next piece starts its file
	}
	w.parsers.Put(parser)
	w.keepGrowth()

	fault = cmp.Or(fault, sp.err)
	filled := len(sp.text) > scan.LookBehind
	enter := func() error {
		for _, t := range tallies {
			if err := w.enter(t); err != nil {
				return err
			}
		}
		if filled {
			w.Stats.Splits.Add(1)
		}
		return fault
	}
	if fault != nil {
		return w.ledger.Run(ctx, sp.number, enter)
	}
	return w.ledger.Do(sp.number, enter)
}

func (w *worker) parsePiece(ctx context.Context, parser *rows.Parser, p piece, from int) (t tally, fault error) {
	f, b, to := p.file, &w.batch, from+p.size
	if t.piece = p; p.size == 0 {
		return t, nil
	}
	if p.last && f.cutsRow(b.Data[from:to], w.config.LongestRow) {
		return t, fmt.Errorf("%s: %w at byte %d", f.Name, ErrCutRow, f.end)
	}

	before, inTurn := b.Len(), false
	t.Stats = parser.Parse(f.form, f.builder, b, from, to, func(row rows.BadRow) bool {
		if !inTurn {
			fault, inTurn = w.ledger.Await(ctx, w.split.number), true
		}
		if fault == nil {
			fault = w.badRow(f, row)
		}
		return fault == nil
	})
	t.records = b.Len() - before
	if w.skipped.Load() < form.ShownRows {
		for _, row := range t.FirstDropped {
			t.dropped = append(t.dropped, droppedRow{scan.CountLines(b.Data[from:row.Start]), message.Show(b.Bytes(row))})
		}
	}
	return t, fault
}

// keepGrowth takes the batch's Data for the next buffer if copied fields have
// moved it, so that they seldom do so again.
func (w *worker) keepGrowth() {
	if data := w.batch.Data; !w.split.borrowed && cap(data) > cap(w.buffer) {
		mem.Release(w.buffer)
		w.buffer, w.split.text = data, data[:len(w.split.text)]
	}
}

// release returns the worker's memory, which the output can then have.
func (w *worker) release() {
	mem.Release(w.buffer)
	mem.Release(w.batch.Ints)
	mem.Release(w.batch.Texts)
	mem.Release(w.batch.Values)
}
