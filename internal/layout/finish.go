package layout

import (
	"bytes"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/message"
)

// RankOrder returns the order of the records that Finish makes for a ranking.
// A stable sort leaves equal results in the order of their keys.
func (l *Layout) RankOrder() engines.Order {
	if l.ranksInts() {
		return engines.Order{KeyType: engines.Int, Reverse: l.spec.Reverse}
	}
	return engines.Order{KeyType: engines.Text, Reverse: l.Order().Reverse}
}

func (l *Layout) ranksInts() bool { return l.spec.Reduce == Count && l.spec.Per == "" }

// Finish appends to dst a record for each of src, whose value is its finished
// row. The values of src are totals with any labels, or what a user's function
// made. The keys stay, except that in a ranking they become the --per key and
// the result.
func (l *Layout) Finish(dst, src *engines.Batch) {
	p, format := l.plan.Load(), &l.format
	resultAt := l.resultPlace(len(p.keys))
	if dst.KeyType = src.KeyType; l.spec.Rank {
		dst.KeyType = l.RankOrder().KeyType
	}
	for i := range src.Len() {
		r := src.Record(i)
		result, fields := p.open(r)
		l.appendKey(dst, p, r, result)

		row, start := dst.Data, len(dst.Data)
		for column := range len(p.keys) + 1 {
			if column > 0 {
				row = append(row, format.separator...)
			}
			if column == resultAt {
				row = format.quoteFrom(append(row, result...), len(row))
			} else {
				row = format.quoteFrom(fields.appendNext(row), len(row))
			}
		}
		dst.Data, dst.Values = row, append(dst.Values, engines.Span{Start: uint32(start), End: uint32(len(row))})
	}
}

// appendKey adds to dst the key of r's finished record.
func (l *Layout) appendKey(dst *engines.Batch, p *plan, r engines.Record, result []byte) {
	switch {
	case !l.spec.Rank && dst.KeyType == engines.Int:
		dst.Ints = append(dst.Ints, r.Int)
	case !l.spec.Rank:
		dst.Texts = append(dst.Texts, dst.Store(r.Text))
	case dst.KeyType == engines.Int:
		var count int64
		for _, digit := range result {
			count = 10*count + int64(digit-'0')
		}
		dst.Ints = append(dst.Ints, count)
	default:
		start := len(dst.Data)
		if l.spec.Per != "" {
			per, _ := p.tuple.Cut(0, r.Text)
			dst.Store(per)
		}
		dst.Data = p.tuple.AppendResult(dst.Data, result, l.spec.Reverse)
		dst.Texts = append(dst.Texts, engines.Span{Start: uint32(start), End: uint32(len(dst.Data))})
	}
}

// Describe returns a record's keys for a message.
func (l *Layout) Describe(r engines.Record) string {
	p := l.plan.Load()
	_, fields := p.open(r)
	var shown []string
	for _, key := range p.keys {
		text := fields.appendNext(nil)
		if key.AnyText() || len(text) == 0 {
			text = []byte(message.Show(text))
		}
		shown = append(shown, string(text))
	}
	return strings.Join(shown, ", ")
}

// keyFields gives the text of a record's keys in turn.
type keyFields struct {
	plan         *plan
	next         int
	number       int64
	codes, label []byte // what is left of them
}

// open splits a record into its result and its keys.
func (p *plan) open(r engines.Record) (result []byte, _ keyFields) {
	fields := keyFields{plan: p, number: r.Int, codes: r.Text}
	if result = r.Value; p.labelled {
		result, fields.label, _ = bytes.Cut(r.Value, []byte("\t"))
	}
	return result, fields
}

func (f *keyFields) appendNext(dst []byte) []byte {
	i := f.next
	f.next++
	var code, text []byte
	if code, f.codes = f.plan.tuple.Cut(i, f.codes); !f.plan.labelled || !f.plan.keys[i].Labelled() {
		return f.plan.tuple.AppendText(dst, i, code, f.number)
	}
	text, f.label, _ = bytes.Cut(f.label, []byte("\t"))
	return append(dst, text...)
}
