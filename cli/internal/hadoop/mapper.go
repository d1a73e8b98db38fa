//go:build ignore

package hadoop

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/job"
)

// A mapper's combiner holds about combineMemory bytes, of which every key
// takes groupOverhead besides its own. It lives beside a JVM in one container.
const (
	combineMemory = 16 << 20
	groupOverhead = 96
)

// headerKey is the shuffle key of the header: the least in part 0. A header
// must come as a record, since Streaming drops the output of a reducer that got none.
const headerKey = "a"

// A mapper turns the lines of one split into shuffle keys and values.
type mapper struct {
	*plan
	file    file
	out     *bufio.Writer // its first error is reported when it is flushed
	counted counters

	at     place // whose line counts the records sent
	lines  int64 // read so far
	parser rows.Parser
	batch  engines.Batch
	key    []byte

	groups map[string]*[]byte // combined values, by the start of their shuffle key
	held   int
	value  []byte
}

func (p *plan) runMapper(in io.Reader, out *bufio.Writer, counted counters) error {
	m := &mapper{plan: p, out: out, counted: counted, groups: map[string]*[]byte{}}
	if err := m.findSplit(); err != nil {
		return err
	}
	chunks := bufio.NewScanner(in)
	chunks.Buffer(make([]byte, pipeBuffer), longestRow+1)
	chunks.Split(wholeLines)
	for chunks.Scan() {
		if err := m.mapLines(chunks.Bytes()); err != nil {
			return err
		}
	}
	switch err := chunks.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return m.faultAt(m.lines+1, "the row is longer than the limit of 16 MiB")
	case err != nil:
		return err
	}
	m.sendGroups()
	counted[linesRead] = m.lines
	counted[recordsSent] += m.at.line
	return nil
}

func (m *mapper) findSplit() (err error) {
	url := os.Getenv("mapreduce_map_input_file")
	_, name, _ := splitURL(url)
	m.at.file = slices.IndexFunc(m.Files, func(f file) bool { return f.Path == name })
	if m.at.file < 0 {
		return fault{error: fmt.Errorf("a mapper was given %q, which is none of the inputs", url)}
	}
	m.file = m.Files[m.at.file]
	m.at.split, err = strconv.ParseInt(os.Getenv("mapreduce_map_input_start"), 10, 64)
	return err
}

// wholeLines splits after the last line feed, the only line end that Hadoop passes on.
func wholeLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
		return end, data[:end], nil
	}
	if atEOF && len(data) > 0 {
		return 0, nil, io.ErrUnexpectedEOF
	}
	return 0, nil, nil
}

func (m *mapper) linesToSkip() int64 {
	if m.at.split > 0 {
		return 0
	}
	return int64(m.file.Form.Lines) - m.lines
}

func (m *mapper) mapLines(text []byte) error {
	if m.at.split == 0 && m.lines == 0 {
		if err := m.startFile(text); err != nil {
			return err
		}
	}
	for ; m.linesToSkip() > 0 && len(text) > 0; m.lines++ {
		_, text, _ = bytes.Cut(text, []byte{'\n'})
		m.counted[topLines]++
	}

	b := &m.batch
	b.Reset(m.Order.KeyType)
	b.Data = slices.Grow(append(b.Data, text...), rows.Slack)
	var err error
	stats := m.parser.Parse(m.file.Form, b, 0, len(text), func(row rows.BadRow) bool {
		err = m.faultAt(m.lines+int64(row.Line)+1, row.Cause)
		return false
	})
	if err != nil {
		return err
	}
	m.lines += int64(stats.Lines)
	m.counted[blankLines] += int64(stats.Blank)
	m.counted[keysMissing] += int64(stats.Missing)
	m.counted[recordsParsed] += int64(b.Len())

	reducer := reducers[m.Reduce]
	for r := range b.Records() {
		m.key = m.appendGroup(m.key[:0], r)
		if reducer == nil {
			m.send(r.Value)
		} else if err := m.combine(reducer, r); err != nil {
			return err
		}
	}
	return nil
}

func (m *mapper) startFile(text []byte) error {
	if seen := top(text); !bytes.Equal(seen, m.file.Top) {
		return m.faultAt(1, fmt.Sprintf("Hadoop reads %q where the file has %q; it may not know its compression or encoding", seen, m.file.Top))
	}
	if m.at.file == 0 && m.Header != nil {
		fmt.Fprintf(m.out, "%s\t%s\n", headerKey, m.Header)
		m.counted[recordsSent]++
	}
	return nil
}

// faultAt takes a line's number in the split, from 1.
func (m *mapper) faultAt(line int64, cause string) error {
	where := fmt.Sprintf("%s:%d", m.file.Form.Name, line)
	if m.at.split > 0 {
		where = fmt.Sprintf("%s: line %d of the split at byte %d", m.file.Form.Name, line, m.at.split)
	}
	return fault{fmt.Errorf("%s: %s", where, cause), place{m.at.file, m.at.split, line}}
}

// send writes a record of the group in m.key.
func (m *mapper) send(value []byte) {
	line := append(m.at.append(append(m.out.AvailableBuffer(), m.key...)), '\t')
	_, _ = m.out.Write(append(append(line, value...), '\n'))
	m.at.line++
}

// combine folds r into the group in m.key. It is done here because Streaming
// would start a process for every part of every spill.
func (m *mapper) combine(reducer *job.Reducer, r engines.Record) (err error) {
	held, ok := m.groups[string(m.key)]
	if !ok {
		m.groups[string(m.key)] = new(bytes.Clone(r.Value))
		if m.held += len(m.key) + len(r.Value) + groupOverhead; m.held > combineMemory {
			m.sendGroups()
		}
		return nil
	}
	m.value, err = reducer.Combine(m.value[:0], r, slices.Values([][]byte{*held, r.Value}))
	*held = append((*held)[:0], m.value...)
	return err
}

// sendGroups may go in any order, as it sends each key just once.
func (m *mapper) sendGroups() {
	for key, value := range m.groups {
		m.key = append(m.key[:0], key...)
		m.send(*value)
	}
	clear(m.groups)
	m.held = 0
}
