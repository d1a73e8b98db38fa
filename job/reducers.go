package job

import (
	"bytes"
	"cmp"
	"iter"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/reduce"
)

// The built-in reducers. Their functions also work within a Reducer of your own.
var (
	// Count writes each key with the number of its rows.
	Count = &Reducer{Combine: combineCount, Reduce: reduceCount}

	// Sum writes each key with the exact sum of its values. It fails only if a
	// whole total is beyond int64, or for decimals has more than 38 digits.
	Sum = &Reducer{Combine: reduce.Sum.Combine, Reduce: reduce.Sum.Reduce}

	// Unique writes each key with its first value.
	Unique = &Reducer{Combine: reduce.Unique.Combine, Reduce: reduce.Unique.Reduce}
)

// reducerName returns what --reduce calls the job's reducer, or "" if it has none.
func (j Job) reducerName() string { return j.reducerValue().text() }

// reducer returns what runs in place of the job's reducer, which is not nil.
func (a *attempt) reducer() *reduce.Reducer {
	if builtIn := reduce.Named(a.reducerName()); builtIn != nil {
		return builtIn
	}
	return &reduce.Reducer{
		Combine: a.Reduce.Combine,
		Reduce: func(key engines.Record, values iter.Seq[[]byte], emit func([]byte)) (broken error) {
			err := a.Reduce.Reduce(key, values, func(value []byte) {
				broken = cmp.Or(broken, a.input.checkEmitted(engines.Record{Value: value}))
				emit(value)
			})
			return cmp.Or(err, broken)
		},
	}
}

// A partial count starts with a line end, as no value from the input can.
var partialCount = []byte("\n")

func countRows(values iter.Seq[[]byte]) (total int64) {
	for value := range values {
		n := int64(1)
		if digits, ok := bytes.CutPrefix(value, partialCount); ok {
			n, _ = strconv.ParseInt(string(digits), 10, 64) // combineCount wrote them
		}
		total += n
	}
	return total
}

func combineCount(dst []byte, _ engines.Record, values iter.Seq[[]byte]) ([]byte, error) {
	return strconv.AppendInt(append(dst, partialCount...), countRows(values), 10), nil
}

func reduceCount(_ engines.Record, values iter.Seq[[]byte], emit func([]byte)) error {
	emit(strconv.AppendInt(nil, countRows(values), 10))
	return nil
}
