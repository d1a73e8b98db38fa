package layout

import (
	"slices"
	"sync"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/rows"
)

// A builder makes records of one file's rows. It implements [rows.Builder].
type builder struct {
	*Layout
	plan *plan
	file *file

	columns []int // those that are read, each once

	// These index columns, or are wholeRow.
	keys, written []int
	copied        []int // the fields that are copied to make a record or a row

	untyped   bool // a key's type is not known, so there can be no record
	countTabs bool // a row may hold more columns than the sample did, and they must not be lost

	// otherQuoting is an earlier file whose rows are kept with these, though it is
	// quoted in another way; or nil.
	otherQuoting *file
}

func (l *Layout) newBuilder(f *file) *builder {
	p := l.plan.Load()
	b := &builder{Layout: l, plan: p, file: f}
	index := func(places []int) (indexes []int) {
		for _, column := range places {
			i := slices.Index(b.columns, column)
			if i < 0 && column != wholeRow {
				i, b.columns = len(b.columns), append(b.columns, column)
			}
			indexes = append(indexes, i)
		}
		return indexes
	}
	b.keys, b.written = index(f.keys), index(f.written)
	if !p.tuple.Plain() {
		b.copied = append(b.copied, b.keys...)
	}
	if p.value == valueRow || p.finishes {
		b.copied = append(b.copied, b.written...)
	}
	b.untyped = slices.ContainsFunc(l.state.Keys, func(c keys.Column) bool { return c.Type == "" })
	b.countTabs = f.Width == 0 && !l.spec.choosesColumns() && l.replaces(f)
	if p.value == valueLine && l.earlier != nil && l.earlier.Quoting != f.Quoting {
		b.otherQuoting = l.earlier
	}
	return b
}

func (b *builder) Columns() []int { return b.columns }

// A strip has at most stripRows. A bad row wastes the work on the rest of its
// strip, so after one, strips start small and double.
const stripRows, rowsAfterFault = 512, 8

// A strip is some rows of a table, and one goroutine's scratch space.
type strip struct {
	keys.Strip
	table *rows.Table
	from  int
	list  [][]engines.Span
}

var strips = sync.Pool{New: func() any { return new(strip) }}

func (s *strip) column(index int) []engines.Span {
	if index == wholeRow {
		return s.table.Rows[s.from:][:s.Len]
	}
	return s.table.Columns[index][s.from:][:s.Len]
}

func (b *builder) Append(batch *engines.Batch, t *rows.Table, from int, stats *rows.Stats) (int, *rows.Fault) {
	if from < len(t.Rows) && (b.untyped || batch.KeyType != b.plan.tuple.Order.KeyType) {
		return from, &rows.Fault{Fatal: true, Cause: b.spec.Printer.Sprintf("no record came early enough to tell the key's type (see --key-type)")}
	}
	s := strips.Get().(*strip)
	defer func() {
		s.Data, s.table = nil, nil
		strips.Put(s)
	}()
	size := stripRows
	if from > 0 {
		size = rowsAfterFault
	}
	for ; from < len(t.Rows); from, size = from+s.Len, min(2*size, stripRows) {
		s.table, s.from = t, from
		s.Reset(batch.Data, min(size, len(t.Rows)-from))
		b.appendStrip(batch, s, stats)
		if s.Cause != "" {
			return from + s.Len, &rows.Fault{Cause: s.Cause, Fatal: s.Fatal}
		}
	}
	return from, nil
}

// appendStrip adds the records of the rows before the strip's first bad one.
func (b *builder) appendStrip(batch *engines.Batch, s *strip, stats *rows.Stats) {
	b.refuseLongRows(s)
	if b.countTabs {
		b.refuseWideRows(s)
	}
	if b.otherQuoting != nil {
		b.refuseQuotedRows(s)
	}
	first := batch.Len()
	var texts []engines.Span
	if batch.KeyType == engines.Int {
		batch.Ints = slices.Grow(batch.Ints, s.Len)
		b.plan.tuple.ReadInts(&s.Strip, batch.Ints[first:first+s.Len], s.column(b.keys[0]))
	} else {
		s.list = s.list[:0]
		for _, key := range b.keys {
			s.list = append(s.list, s.column(key))
		}
		texts = b.plan.tuple.ReadTexts(&s.Strip, s.list)
	}
	if !b.format.csv && b.plan.value != valueLine {
		b.refuseSpecialFields(s)
	}
	values := b.values(s)

	batch.Data, batch.Values = s.Data, append(batch.Values, values[:s.Len]...)
	if batch.KeyType == engines.Int {
		batch.Ints = batch.Ints[:first+s.Len]
	} else {
		batch.Texts = append(batch.Texts, texts[:s.Len]...)
	}
	if len(s.Missing) > 0 {
		b.countMissing(batch, first, s, stats)
	}
}

func (b *builder) values(s *strip) []engines.Span {
	start := len(s.Data)
	s.list = s.list[:0]
	switch b.plan.value {
	case valueLine:
		return s.column(wholeRow)
	case valueField:
		return s.column(b.written[len(b.keys)])
	case valueRow:
		b.listRowFields(s)
		return s.Assemble(start, s.list, b.format.separator)
	}
	b.listTermAndLabel(s)
	return s.Assemble(start, s.list, "\t")
}

func (b *builder) listRowFields(s *strip) {
	alike := b.file.Separator == b.format.separator && len(b.written) > 1
	for i, index := range b.written {
		fields := s.column(index)
		if len(b.spec.Columns) == 0 && i < len(b.keys) {
			fields = b.plan.keys[i].Written(&s.Strip, fields)
		}
		if b.format.csv && (!alike || index == wholeRow || !s.table.Clean[index]) {
			fields = b.format.quote(&s.Strip, fields, len(b.written) == 1)
		}
		s.list = append(s.list, fields)
	}
}

func (b *builder) listTermAndLabel(s *strip) {
	var terms []engines.Span
	if b.spec.Reduce == Sum {
		terms = b.plan.sum.Terms(&s.Strip, s.column(b.written[len(b.keys)]))
	} else {
		terms = s.Spans()
		clear(terms)
	}
	s.list = append(s.list, terms)
	for i, key := range b.plan.keys {
		if key.Labelled() {
			s.list = append(s.list, key.Written(&s.Strip, s.column(b.keys[i])))
		}
	}
}

// countMissing counts the rows that had a missing field, and drops their records
// if that is the rule. The strip's records start at first.
func (b *builder) countMissing(batch *engines.Batch, first int, s *strip, stats *rows.Stats) {
	var missing [stripRows]bool
	for _, row := range s.Missing {
		missing[row] = true
	}
	kept := first
	for i, row := range s.column(wholeRow) {
		if missing[i] {
			if stats.Missing++; b.spec.Missing == keys.MissingSkip {
				stats.Drop(row)
				continue
			}
		}
		if batch.Values[kept] = batch.Values[first+i]; batch.KeyType == engines.Int {
			batch.Ints[kept] = batch.Ints[first+i]
		} else {
			batch.Texts[kept] = batch.Texts[first+i]
		}
		kept++
	}
	*batch = batch.Slice(0, kept)
}
