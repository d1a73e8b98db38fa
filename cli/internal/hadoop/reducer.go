//go:build ignore

package hadoop

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

// runReducer turns one part's sorted records into its rows.
func (p *plan) runReducer(in io.Reader, out *bufio.Writer, counted counters) error {
	format := job.Job{KeyType: p.Order.KeyType, KeepLine: p.KeepLine, OutputSeparator: string(p.Separator)}
	var key engines.Record
	var keys, written int64
	emit := func(value []byte) {
		key.Value = value
		_, _ = out.Write(format.AppendRow(out.AvailableBuffer(), key)) // reported when out is flushed
		written++
	}

	s := newShuffle(in, p.Order.KeyType)
	if s.more && len(s.code) == 0 {
		emit(s.value) // the header
		s.advance()
	}
	for reducer := reducers[p.Reduce]; s.more; keys++ {
		var err error
		if key, err = decodeKey(s.code, p.Order); err != nil {
			return err
		}
		s.group = append(s.group[:0], s.code...)
		if reducer == nil {
			for value := range s.values {
				emit(value)
			}
			continue
		}
		if err := reducer.Reduce(key, s.values, emit); err != nil {
			part, _ := strconv.Atoi(os.Getenv("mapreduce_task_partition"))
			return fault{err, place{file: part}}
		}
		for range s.values { // those that the reducer had no use for
		}
	}
	counted[recordsReceived], counted[keysReduced], counted[rowsWritten] = s.records, keys, written
	return s.err
}

// A shuffle reads the sorted lines that Hadoop feeds a reducer.
type shuffle struct {
	lines   *bufio.Scanner
	keyType engines.KeyType
	group   []byte // the code of the key being reduced
	records int64
	err     error

	more        bool   // there is a current record
	code, value []byte // its key's code, without part and place; empty for the header
}

func newShuffle(in io.Reader, keyType engines.KeyType) *shuffle {
	s := &shuffle{lines: bufio.NewScanner(in), keyType: keyType}
	s.lines.Buffer(make([]byte, pipeBuffer), math.MaxInt32)
	s.advance()
	return s
}

func (s *shuffle) advance() {
	if s.more = s.lines.Scan(); !s.more {
		s.err = s.lines.Err()
		return
	}
	s.records++
	key, value, _ := bytes.Cut(s.lines.Bytes(), []byte{'\t'})
	s.code, s.value = nil, value
	if string(key) == headerKey {
		return
	}
	rest := key[min(numberSize(key), len(key)):]
	if size := keySize(rest, s.keyType); size < len(rest) {
		s.code = rest[:size]
	} else {
		s.more, s.err = false, fmt.Errorf("%.60q is no shuffle key", key)
	}
}

// values yields what is left of the group's values.
func (s *shuffle) values(yield func([]byte) bool) {
	for s.more && bytes.Equal(s.code, s.group) {
		goOn := yield(s.value)
		if s.advance(); !goOn {
			return
		}
	}
}
