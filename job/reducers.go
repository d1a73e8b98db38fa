package job

import (
	"fmt"
	"iter"
	"math/big"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
)

// The built-in reducers.
var (
	// Count writes each key with the number of its rows.
	Count = &Reducer{Combine: combineCount, Reduce: reduceCount, values: rows.ValueNone}

	// Sum writes each key with the sum of its values, which are ints. It fails
	// only if a whole total is beyond int64.
	Sum = &Reducer{Combine: combineSum, Reduce: reduceSum, values: rows.ValueInt}

	// Unique writes each key with its first value.
	Unique = &Reducer{Combine: combineFirst, Reduce: reduceFirst}
)

// A fold is a built-in Combine for values that lie in one batch. It spares each
// key the allocations of ranging over a function. The result is in scratch, or
// in the batch.
type fold func(scratch []byte, g *group) ([]byte, error)

// fold returns nil for a reducer that is not built in.
func (r *Reducer) fold() fold {
	switch r {
	case Count:
		return foldCount
	case Sum:
		return foldSum
	case Unique:
		return foldFirst
	}
	return nil
}

// rowsBehind reads a count. A row as it was read has no value, and counts one.
func rowsBehind(value []byte) (n int64) {
	for _, digit := range value {
		n = 10*n + int64(digit-'0')
	}
	return max(n, 1)
}

func foldCount(scratch []byte, g *group) ([]byte, error) {
	var total int64
	for value := range g.values {
		total += rowsBehind(value)
	}
	return strconv.AppendInt(scratch, total, 10), nil
}

func combineCount(dst []byte, _ engines.Record, values iter.Seq[[]byte]) ([]byte, error) {
	var total int64
	for value := range values {
		total += rowsBehind(value)
	}
	return strconv.AppendInt(dst, total, 10), nil
}

func reduceCount(key engines.Record, values iter.Seq[[]byte], emit func([]byte)) error {
	total, err := combineCount(nil, key, values)
	emit(total)
	return err
}

// A total is a sum that may leave int64 and come back.
type total struct {
	small int64
	large *big.Int // the rest, once small would have overflowed
}

func (t *total) add(text []byte) error {
	n, fits := rows.PlainInt(text)
	if !fits {
		var err error
		n, err = strconv.ParseInt(string(text), 10, 64)
		fits = err == nil
	}
	if sum := t.small + n; fits && (sum > t.small) == (n > 0) {
		t.small = sum
		return nil
	}
	large, ok := new(big.Int).SetString(string(text), 10)
	if !ok {
		return fmt.Errorf("cannot sum %.40q: not an integer", text)
	}
	if t.large != nil {
		large.Add(large, t.large)
	}
	t.small, t.large = 0, large.Add(large, big.NewInt(t.small))
	return nil
}

func (t *total) appendTo(dst []byte) []byte {
	if t.large != nil {
		return t.large.Add(t.large, big.NewInt(t.small)).Append(dst, 10)
	}
	return strconv.AppendInt(dst, t.small, 10)
}

func foldSum(scratch []byte, g *group) ([]byte, error) {
	if first := g.first(); g.to-g.from == 1 {
		if _, ok := rows.PlainInt(first); ok && first[0] != '0' {
			return first, nil
		}
	}
	var t total
	for value := range g.values {
		if err := t.add(value); err != nil {
			return nil, err
		}
	}
	return t.appendTo(scratch), nil
}

func combineSum(dst []byte, _ engines.Record, values iter.Seq[[]byte]) ([]byte, error) {
	var t total
	for value := range values {
		if err := t.add(value); err != nil {
			return nil, err
		}
	}
	return t.appendTo(dst), nil
}

func reduceSum(key engines.Record, values iter.Seq[[]byte], emit func([]byte)) error {
	sum, err := combineSum(nil, key, values)
	if err != nil {
		return err
	}
	if _, err := strconv.ParseInt(string(sum), 10, 64); err != nil {
		name := strconv.FormatInt(key.Int, 10)
		if len(key.Text) > 0 {
			name = fmt.Sprintf("%.40q", key.Text)
		}
		return fmt.Errorf("the sum for key %s is %s, which is beyond int64", name, sum)
	}
	emit(sum)
	return nil
}

func foldFirst(_ []byte, g *group) ([]byte, error) { return g.first(), nil }

func combineFirst(dst []byte, _ engines.Record, values iter.Seq[[]byte]) ([]byte, error) {
	for value := range values {
		return append(dst, value...), nil
	}
	return dst, nil
}

func reduceFirst(_ engines.Record, values iter.Seq[[]byte], emit func([]byte)) error {
	for value := range values {
		emit(value)
		break
	}
	return nil
}
