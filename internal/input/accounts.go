package input

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/rows"
)

// Stats count what has been read so far. Rows is the sum of the next four.
type Stats struct {
	Rows    atomic.Int64
	Records atomic.Int64
	Bad     atomic.Int64
	Skipped atomic.Int64 // blank rows, titles and headers
	Dropped atomic.Int64 // by a builder, for a missing number

	Missing atomic.Int64 // rows with a missing number, dropped or not
	Stored  atomic.Int64 // bytes, as the files hold them
	Splits  atomic.Int64
}

// accounts say what became of every row. A source shares them with its cursors.
type accounts struct {
	Stats Stats

	config  Config
	files   int
	parsers sync.Pool

	entering sync.Mutex   // held to call the config's functions, and for what follows
	finished int          // files
	skipped  atomic.Int64 // rows that are not blank, shown or not
}

// A tally is what the parser made of one piece.
type tally struct {
	piece
	rows.Stats
	records int
	dropped []droppedRow
}

type droppedRow struct {
	line  int // lines before it in the piece
	shown string
}

// enter adds a tally. A file's pieces must come in order.
func (a *accounts) enter(t tally) error {
	a.entering.Lock()
	defer a.entering.Unlock()
	f := t.file
	a.enterTop(f)
	for _, row := range t.dropped {
		if a.skipped.Add(1) <= form.ShownRows {
			a.notice("%s:%d: skipped %s, for its missing value", f.Name, f.lines+int64(row.line)+1, row.shown)
		}
	}
	a.skipped.Add(int64(t.Dropped - len(t.dropped)))
	f.lines += int64(t.Lines)
	f.parsed += int64(t.size)
	a.Stats.Rows.Add(int64(t.Rows))
	a.Stats.Records.Add(int64(t.records))
	a.Stats.Bad.Add(int64(t.Bad))
	a.Stats.Skipped.Add(int64(t.Blank))
	a.Stats.Dropped.Add(int64(t.Dropped))
	a.Stats.Missing.Add(int64(t.Missing))
	if !t.last {
		return nil
	}

	if f.parsed != f.claimed {
		return fmt.Errorf("%s: internal error: %d bytes were read, but %d were parsed", f.Name, f.claimed, f.parsed)
	}
	if a.config.FileEnd != nil {
		a.config.FileEnd(f.index, f.lines)
	}
	if a.finished++; a.finished < a.files {
		return nil
	}
	a.noticeUnshown()
	if a.config.End == nil {
		return nil
	}
	return a.config.End()
}

// enterTop adds the rows above a file's records, once.
func (a *accounts) enterTop(f *file) {
	if f.entered {
		return
	}
	f.entered = true
	top := f.form
	a.Stats.Rows.Add(top.Lines)
	a.Stats.Skipped.Add(top.Lines)

	var shown []string
	count := top.SkippedRows
	if top.Header != nil {
		shown, count = append(shown, "the header "+message.Show(top.Header)), count+1
	}
	shown = append(shown, top.Skipped...)
	room := form.ShownRows - (a.skipped.Add(count) - count)
	switch shown = shown[:max(0, min(int64(len(shown)), room))]; {
	case len(shown) > 1 && top.Header != nil:
		a.notice("%s: skipped %s and, above it, %s", f.Name, shown[0], strings.Join(shown[1:], ", "))
	case len(shown) > 0:
		a.notice("%s: skipped %s", f.Name, strings.Join(shown, ", "))
	}
}

func (a *accounts) noticeUnshown() {
	switch more := a.skipped.Load() - form.ShownRows; {
	case more == 1:
		a.notice("skipped 1 more row that is not blank")
	case more > 1:
		a.notice("skipped %d more rows that are not blank", more)
	}
}

func (a *accounts) notice(format string, args ...any) {
	if a.config.Notice != nil {
		a.config.Notice(fmt.Sprintf(format, args...))
	}
}

// badRow returns nil if the row is set aside.
func (a *accounts) badRow(f *file, row rows.BadRow) error {
	a.entering.Lock()
	defer a.entering.Unlock()
	line := f.lines + int64(row.Line) + 1
	err := a.config.BadRow(f.Name, line, row)
	if err == nil && row.Fatal {
		return fmt.Errorf("%s:%d: %s", f.Name, line, row.Cause)
	}
	return err
}

// Done returns nil only if every file was read to its end, and each of its rows
// became a record, was set aside as bad, or was skipped.
func (a *accounts) Done() error {
	a.entering.Lock()
	defer a.entering.Unlock()
	if a.finished < a.files {
		return fmt.Errorf("only %d of %d inputs were read to the end", a.finished, a.files)
	}
	s := &a.Stats
	read, records, bad, skipped := s.Rows.Load(), s.Records.Load(), s.Bad.Load(), s.Skipped.Load()+s.Dropped.Load()
	if read != records+bad+skipped {
		return fmt.Errorf("internal error: %d rows were read, but they gave %d records, %d bad rows and %d skipped rows", read, records, bad, skipped)
	}
	return nil
}
