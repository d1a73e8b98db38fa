package job

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/rows"
)

// A BadRowError names a row that is not a record.
type BadRowError struct {
	File  string
	Line  int64 // from 1
	Cause string
}

func (e *BadRowError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause) }

// A badRowCap is the most bad rows that a job puts up with.
type badRowCap struct {
	text    string
	count   int64
	percent float64
}

func (j Job) badRowCap() (badRowCap, error) {
	c := badRowCap{text: cmp.Or(j.MaxBadRows, "1%"), count: math.MaxInt64, percent: 100}
	var err error
	if number, isShare := strings.CutSuffix(c.text, "%"); isShare {
		c.percent, err = strconv.ParseFloat(number, 64)
	} else {
		c.count, err = strconv.ParseInt(number, 10, 64)
	}
	if err != nil || c.count < 0 || !(c.percent >= 0 && c.percent <= 100) {
		return c, j.Errorf("--max-bad-rows %q: want a count such as 100, or a share such as 1%%", c.text)
	}
	return c, nil
}

// badRows decides whether a bad row ends the job, and records it if not.
type badRows struct {
	tolerated bool
	cap       badRowCap
	file      io.Writer
	message.Printer
	mostRows func() (int64, error) // that the input can have; may be nil
	first    *BadRowError
	count    atomic.Int64
}

func newBadRows(j Job) *badRows {
	limit, _ := j.badRowCap() // the job is valid
	return &badRows{tolerated: j.BadRows != "", cap: limit, file: io.Discard, Printer: j.printer()}
}

func (b *badRows) add(file string, line int64, row rows.BadRow) error {
	bad := &BadRowError{file, line, row.Cause}
	switch {
	case row.Fatal:
		return bad
	case !b.tolerated:
		return b.Errorf("%w (--bad-rows FILE sets such rows aside)", bad)
	}
	b.first = cmp.Or(b.first, bad)
	if n := b.count.Add(1); n > b.cap.count || b.surelyOverShare(n) {
		return b.Errorf("more bad rows than --max-bad-rows %s allows; the first is %w", b.cap.text, b.first)
	}
	_, err := fmt.Fprintf(b.file, "%s:%d: %s\t", file, line, row.Cause)
	for _, text := range [][]byte{row.Raw, []byte("\n")} { // a row may be too long to copy
		if err == nil {
			_, err = b.file.Write(text)
		}
	}
	return err
}

// surelyOverShare spares a job that must fail from writing millions of bad rows.
func (b *badRows) surelyOverShare(n int64) bool {
	const worthAPass = 10_000 // bad rows, to pay for counting the input's lines
	if n < worthAPass || b.cap.percent == 100 || b.mostRows == nil {
		return false
	}
	most, err := b.mostRows()
	return err == nil && float64(n)*100 > b.cap.percent*float64(most)
}

// checkShare runs at the end, as bad rows may be bunched at the start.
func (b *badRows) checkShare(rowsRead int64) error {
	if n := b.count.Load(); float64(n)*100 > b.cap.percent*float64(rowsRead) {
		return b.Errorf("%d of %d rows are bad, more than --max-bad-rows %s allows; the first is %w", n, rowsRead, b.cap.text, b.first)
	}
	return nil
}
