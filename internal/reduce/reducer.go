// Package reduce turns the values of each key into that key's results: early
// and in part, as a combiner or a tally, and at last in a [Sink].
package reduce

import (
	"iter"
	"slices"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/keys"
)

// A Reducer has the functions that job.Reducer describes.
type Reducer struct {
	Combine func(dst []byte, key engines.Record, values iter.Seq[[]byte]) ([]byte, error)
	Reduce  func(key engines.Record, values iter.Seq[[]byte], emit func(value []byte)) error

	fold, finalFold fold // the same two for a reducer that is built in; otherwise nil
}

// A fold combines values that lie in one batch, and spares each key the cost of
// ranging over a function. The result is in *scratch, or in the batch.
type fold func(scratch *[]byte, b *engines.Batch, values []engines.Span) ([]byte, error)

// The built-in reducers. A value of Count or Sum is a partial result in decimal,
// perhaps followed by a tab and a label. The first value's label is kept.
var (
	Count  = folding(foldCount, foldCount)
	Sum    = folding(foldSum, foldTotal)
	Unique = &Reducer{Combine: combineFirst, Reduce: reduceFirst, fold: foldFirst, finalFold: foldFirst}
)

// Named returns the built-in reducer that --reduce calls so, or nil.
func Named(name string) *Reducer {
	return map[string]*Reducer{"count": Count, "sum": Sum, "unique": Unique}[name]
}

func folding(partial, final fold) *Reducer {
	return &Reducer{
		fold: partial, finalFold: final,
		Combine: func(dst []byte, _ engines.Record, values iter.Seq[[]byte]) ([]byte, error) {
			result, err := foldAll(partial, partial, values)
			return append(dst, result...), err
		},
		Reduce: func(_ engines.Record, values iter.Seq[[]byte], emit func([]byte)) error {
			result, err := foldAll(partial, final, values)
			if err == nil {
				emit(result)
			}
			return err
		},
	}
}

// foldAll gathers values in a small batch, which it folds into one value
// whenever it fills.
func foldAll(partial, final fold, values iter.Seq[[]byte]) ([]byte, error) {
	const mostValues, mostBytes = 256, 16 << 10
	var held engines.Batch
	var scratch []byte
	for value := range values {
		if held.Len() >= mostValues || len(held.Data) >= mostBytes {
			result, err := partial(&scratch, &held, held.Values)
			if err != nil {
				return nil, err
			}
			held.Reset(held.KeyType)
			held.Values = append(held.Values, held.Store(result))
		}
		held.Values = append(held.Values, held.Store(value))
	}
	if held.Len() == 0 {
		return []byte("0"), nil
	}
	return final(&scratch, &held, held.Values)
}

// cutLabel returns a value's partial result, and its label with the tab.
func cutLabel(value []byte) (partial, label []byte) {
	for i, c := range value { // too short for IndexByte to pay
		if c == '\t' {
			return value[:i], value[i:]
		}
	}
	return value, nil
}

// foldCount counts a value with no digits as one row.
func foldCount(scratch *[]byte, b *engines.Batch, values []engines.Span) ([]byte, error) {
	var total int64
	for _, value := range values {
		var n int64
		for i := value.Start; i < value.End && b.Data[i] != '\t'; i++ {
			n = 10*n + int64(b.Data[i]-'0')
		}
		total += max(n, 1)
	}
	_, label := cutLabel(b.Bytes(values[0]))
	*scratch = append(strconv.AppendInt((*scratch)[:0], total, 10), label...)
	return *scratch, nil
}

func addUp(b *engines.Batch, values []engines.Span) (sum keys.Sum, label []byte, err error) {
	for _, value := range values {
		term, _ := cutLabel(b.Bytes(value))
		if err := sum.Add(term); err != nil {
			return sum, nil, err
		}
	}
	_, label = cutLabel(b.Bytes(values[0]))
	return sum, label, nil
}

func foldSum(scratch *[]byte, b *engines.Batch, values []engines.Span) ([]byte, error) {
	sum, label, err := addUp(b, values)
	*scratch = append(sum.AppendTerm((*scratch)[:0]), label...)
	return *scratch, err
}

// foldTotal differs from foldSum in that only a whole total can be too large.
func foldTotal(scratch *[]byte, b *engines.Batch, values []engines.Span) ([]byte, error) {
	if first := b.Bytes(values[0]); len(values) == 1 && keys.IsTotal(first) {
		return first, nil
	}
	sum, label, err := addUp(b, values)
	if err != nil {
		return nil, err
	}
	total, err := sum.AppendTotal((*scratch)[:0])
	if *scratch = append(total, label...); err != nil {
		return nil, &rangeError{err, slices.Clone(*scratch)}
	}
	return *scratch, nil
}

// A rangeError is a total that is too large. [Sink] adds the key.
type rangeError struct {
	error
	value []byte
}

func (e *rangeError) Error() string { return "a sum is " + e.error.Error() }

func foldFirst(_ *[]byte, b *engines.Batch, values []engines.Span) ([]byte, error) {
	return b.Bytes(values[0]), nil
}

func combineFirst(dst []byte, _ engines.Record, values iter.Seq[[]byte]) ([]byte, error) {
	for value := range values {
		return append(dst, value...), nil
	}
	return dst, nil
}

// reduceFirst makes no copy of the value, which may be long.
func reduceFirst(_ engines.Record, values iter.Seq[[]byte], emit func([]byte)) error {
	for value := range values {
		emit(value)
		break
	}
	return nil
}
