package input

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/rows"
)

// A memoryFile is a plain file, or a pipe that gives a few bytes at a time.
type memoryFile struct {
	io.Reader
	text *strings.Reader
	pipe bool
}

func (m memoryFile) Close() error  { return nil }
func (m memoryFile) HasBOM() bool  { return false }
func (m memoryFile) Stored() int64 { return m.text.Size() - int64(m.text.Len()) }

func (m memoryFile) Section() *io.SectionReader {
	if m.pipe {
		return nil
	}
	return io.NewSectionReader(m.text, 0, m.text.Size())
}

func fileOf(name, text string, pipe bool) File {
	return File{Name: name, Size: int64(len(text)), Open: func(context.Context) (Reader, error) {
		r := strings.NewReader(text)
		return memoryFile{iotest.HalfReader(r), r, pipe}, nil
	}}
}

// pairs makes a text key of column 0 and a value of column 1. It refuses the
// value "bad", and drops the value "NA".
type pairs struct{}

func (pairs) Columns() []int           { return []int{0, 1} }
func (pairs) Lacks([]byte, int) string { return "too short" }

func (pairs) Append(b *engines.Batch, t *rows.Table, from int, stats *rows.Stats) (int, *rows.Fault) {
	for i := from; i < len(t.Rows); i++ {
		switch string(b.Bytes(t.Columns[1][i])) {
		case "bad":
			return i, &rows.Fault{Cause: "refused"}
		case "NA":
			stats.Missing++
			stats.Drop(t.Rows[i])
		default:
			b.Texts, b.Values = append(b.Texts, t.Columns[0][i]), append(b.Values, t.Columns[1][i])
		}
	}
	return len(t.Rows), nil
}

// A run reads some files, and keeps all that is reported.
type run struct {
	files              []File
	opts               form.Options
	splitSize, longest int
	workers            int

	notices, bad []string
}

func filesOf(pipe bool, texts ...string) (files []File) {
	for i, text := range texts {
		files = append(files, fileOf(fmt.Sprint(i+1), text, pipe))
	}
	return files
}

func (r *run) source(t testing.TB) *Source {
	s := New(t.Context(), len(r.files), func(i int) File { return r.files[i] }, Config{
		Form: r.opts, SplitSize: cmp.Or(r.splitSize, 1<<16), LongestRow: cmp.Or(r.longest, 1<<20),
		Builder: func(*form.Form) (rows.Builder, error) { return pairs{}, nil },
		KeyType: func() engines.KeyType { return engines.Text },
		Notice:  func(message string) { r.notices = append(r.notices, message) },
		BadRow: func(file string, line int64, row rows.BadRow) error {
			r.bad = append(r.bad, fmt.Sprintf("%s:%d: %s", file, line, row.Cause))
			return nil
		},
	})
	t.Cleanup(s.Close)
	return s
}

func show(b *engines.Batch) (records []string) {
	for r := range b.Records() {
		records = append(records, fmt.Sprintf("%s=%s", r.Text, r.Value))
	}
	return records
}

// read returns the records as "key=value", in input order. It treats each batch
// as an engine may: it writes all over its memory.
func (r *run) read(t testing.TB) ([]string, error) {
	s := r.source(t)
	if err := s.Start(); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	splits := map[int][]string{}
	var group errgroup.Group
	for range cmp.Or(r.workers, 3) {
		group.Go(func() error {
			return s.Each(t.Context(), func(split int, b *engines.Batch) error {
				mu.Lock()
				defer mu.Unlock()
				splits[split] = show(b)
				room := b.Data[:min(cap(b.Data), len(b.Data)+256)]
				copy(room, bytes.Repeat([]byte{'"'}, len(room)))
				return nil
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var records []string
	for i, split := range slices.Sorted(maps.Keys(splits)) {
		if split != i {
			t.Fatalf("split %d is missing", i)
		}
		records = append(records, splits[split]...)
	}
	return records, s.Done()
}

// says reports whether text has all the parts, which lie between "…".
func says(text, parts string) bool {
	return (text == "") == (parts == "") && !slices.ContainsFunc(strings.Split(parts, "…"), func(part string) bool {
		return !strings.Contains(text, part)
	})
}

func messageOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
