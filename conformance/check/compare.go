package check

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/message"
)

// A comparison reads the output beside the expected rows. It knows nothing of
// columns or quotes: a row is one or more lines.
//
// After the first difference it goes on to the end, because only the totals
// tell a lost row from one that is out of order.
type comparison struct {
	*checker
	out  *outputReader
	hash maphash.Hash

	first     *fault // the first difference, which has no property yet unless that was plain
	surplus   int64  // lines of the output, less those expected; under AnyTies, rows
	balance   uint64 // the sum of the output's fingerprints, less that of the expected ones
	crossing  bool   // the balance was not 0 at the end of some group
	misplaced bool   // some row stood in another hash part than the one expected there
	group     expected

	// These serve AnyTies, under which a group's rows are read at its end.
	due      int64               // rows in the group
	openings map[uint64]struct{} // each row of several lines, up to each of its inner line ends
	choices  *sorter             // with optional rows: every row of both sides, by fingerprint
}

func (c *checker) compare(ctx context.Context, want expectedStream, out *outputReader) error {
	m := &comparison{checker: c, out: out, openings: map[uint64]struct{}{}}
	if c.AnyTies && (c.job.Limit != nil || c.job.Reduce != nil) && !c.adds() {
		m.choices = c.newSorter(engines.Order{})
		defer m.choices.close()
	}
	var rows int64
	err := want(func(row expected) error {
		if row.group != m.group.group {
			if err := m.endGroup(); err != nil {
				return err
			}
			m.group = expected{group: row.group, part: row.part}
		}
		if !row.optional {
			rows++
		}
		if c.AnyTies {
			return m.addToGroup(row)
		}
		return m.compareLines(row.text)
	})
	if err != nil {
		return err
	}
	if err := m.finish(ctx); err != nil {
		return err
	}
	c.outputRows = rows
	return nil
}

// differ notes a difference, if it is the first.
func (m *comparison) differ(at place, property Property, format string, args ...any) {
	if m.first == nil {
		m.first = at.faultf(property, format, args...)
	}
}

// fingerprint returns what readLine would for the same text and a line feed.
func (m *comparison) fingerprint(text []byte) uint64 {
	m.hash.Reset()
	m.hash.Write(text)
	m.hash.WriteByte('\n')
	return m.hash.Sum64()
}

// more moves to the output's next row, and reports whether there is one.
func (m *comparison) more() (bool, error) {
	end := m.out.place
	more, err := m.out.more(m.out.lastPart())
	if more && m.hashed() && m.out.part != m.group.part {
		if m.misplaced = true; m.out.part < m.group.part {
			m.differ(m.out.place, "", "the part should have ended")
		} else {
			m.differ(end, "", "part %d ends too soon", m.group.part)
		}
	}
	return more, err
}

// compareLines demands a row's lines, in one part.
func (m *comparison) compareLines(row []byte) error {
	more, err := m.more()
	if err != nil {
		return err
	}
	for inside := true; inside; {
		var want []byte
		want, row, inside = bytes.Cut(row, newline)
		if more && m.out.skipLine(want) {
			continue
		}
		if more, err = m.out.more(m.out.part); err != nil {
			return err
		}
		wanted := m.fingerprint(want)
		m.balance, m.surplus = m.balance-wanted, m.surplus-1
		if !more {
			m.differ(m.out.place, "", "the file ends; want %s", message.Show(want))
			continue
		}
		got, err := m.readLine()
		if err != nil {
			return err
		}
		if got.fingerprint != wanted {
			var property Property
			if len(got.start) == 0 || bytes.HasSuffix(got.start, []byte("\r")) && !bytes.HasSuffix(want, []byte("\r")) {
				property = Format
			}
			m.differ(got.place, property, "got %s, want %s", got, message.Show(want))
		}
	}
	return nil
}

// readLine reads a line that stands alone, and counts it.
func (m *comparison) readLine() (line, error) {
	m.hash.Reset()
	got, err := m.readMore()
	m.balance += got.fingerprint
	return got, err
}

// readMore reads a line, whose fingerprint includes the lines since the hash was reset.
func (m *comparison) readMore() (line, error) {
	got, err := m.out.readLine(&m.hash)
	if m.surplus++; got.unended {
		m.differ(got.place, Format, "%s has no line end", got)
	}
	return got, err
}

func (m *comparison) addToGroup(row expected) error {
	m.hash.Reset()
	for line := range bytes.Lines(row.text) {
		if m.hash.Write(line); bytes.HasSuffix(line, newline) {
			m.openings[m.hash.Sum64()] = struct{}{}
		}
	}
	m.hash.WriteByte('\n')
	const openingMemory = 40
	if int64(len(m.openings)) > m.memory/8/openingMemory {
		return m.job.Errorf("too many rows of several lines share one key to be checked in any order; raise --memory")
	}
	if !row.optional {
		m.due++
	}
	if m.choices != nil {
		return m.choices.add(engines.Record{Int: int64(combine(m.hash.Sum64(), uint64(row.group)))})
	}
	m.balance -= m.hash.Sum64()
	return nil
}

// endGroup reads the rows that are due, and takes stock.
func (m *comparison) endGroup() error {
	var first line
	for i := range m.due {
		more, err := m.more()
		if err != nil {
			return err
		}
		if !more {
			m.differ(m.out.place, "", "the file ends too soon")
			m.surplus -= m.due - i
			break
		}
		got, err := m.readRow()
		if err != nil {
			return err
		}
		if i == 0 {
			first = got
		}
	}
	if m.balance != 0 {
		m.crossing = true
		m.differ(first.place, "", "from %s on, the inputs give other rows for one key", first)
	}
	m.due = 0
	if len(m.openings) > 0 {
		m.openings = map[uint64]struct{}{}
	}
	return nil
}

// readRow reads lines for as long as they are the opening of a row of the
// group. An opening ends within quotes, so it is never a whole row.
func (m *comparison) readRow() (line, error) {
	m.hash.Reset()
	row, err := m.readMore()
	for _, open := m.openings[row.fingerprint]; open && err == nil; _, open = m.openings[row.fingerprint] {
		var next line
		next, err = m.readMore()
		row.fingerprint, m.surplus = next.fingerprint, m.surplus-1
		if next.unended {
			break
		}
	}
	if m.surplus--; m.choices == nil || err != nil {
		m.balance += row.fingerprint
		return row, err
	}
	where := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(m.out.listed)), uint64(row.line))
	return row, m.choices.add(engines.Record{Int: int64(combine(row.fingerprint, uint64(m.group.group))), Value: append(where, row.start...)})
}

// checkChoices demands that no row is in the output more often than in the
// inputs. Within a group, the inputs' rows were added first.
func (m *comparison) checkChoices(ctx context.Context) error {
	var left, firstPart, firstLine uint64
	var start []byte
	err := m.choices.each(ctx, func(r engines.Record, newKey bool) error {
		if newKey {
			left = 0
		}
		switch {
		case len(r.Value) == 0:
			left++
		case left > 0:
			left--
		default:
			part, n := binary.Uvarint(r.Value)
			line, k := binary.Uvarint(r.Value[n:])
			if firstLine == 0 || cmp.Or(cmp.Compare(part, firstPart), cmp.Compare(line, firstLine)) < 0 {
				firstPart, firstLine, start = part, line, bytes.Clone(r.Value[n+k:])
			}
		}
		return nil
	})
	if firstLine > 0 {
		m.balance = 1
		m.differ(place{m.out.parts.At(int(firstPart)).Name, int64(firstLine)}, "", "the inputs do not give %s here", message.Show(start))
	}
	return err
}

// finish reads what is left of the output, and names the fault, if there is one.
func (m *comparison) finish(ctx context.Context) error {
	err := m.endGroup()
	if err == nil && m.choices != nil {
		err = m.checkChoices(ctx)
	}
	for err == nil {
		var more bool
		if more, err = m.out.more(m.out.lastPart()); !more {
			break
		}
		var got line
		got, err = m.readLine()
		m.differ(got.place, "", "%s comes after the last row", got)
	}
	if err := cmp.Or(err, m.out.file.Close()); err != nil || m.first == nil {
		return err
	}
	switch f := m.first; {
	case f.property != "":
	case m.surplus < 0:
		f.property, f.detail = LostRows, f.detail+fmt.Sprintf(" (missing in all: %d)", -m.surplus)
	case m.surplus > 0:
		f.property, f.detail = ExtraRows, f.detail+fmt.Sprintf(" (too many in all: %d)", m.surplus)
	case m.balance != 0:
		f.property = ChangedRows
	case m.misplaced:
		f.property = Partition
	case m.crossing:
		f.property = Order
	default:
		f.property, f.detail = TieOrder, "rows with equal keys are not in input order; "+f.detail
	}
	return m.first
}
