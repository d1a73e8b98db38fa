// Package filelist holds a list of any number of files in fixed memory.
package filelist

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/onesort/onesort/engines"
)

// An Entry describes one file.
type Entry struct {
	Path     string
	Mount    int64 // which file system it is on, by the caller's numbers
	Size     int64
	Modified int64
}

// detailSize is the encoded size of an entry's numbers.
const detailSize = 3 * 8

func (e Entry) appendDetails(b []byte) []byte {
	for _, n := range [...]int64{e.Mount, e.Size, e.Modified} {
		b = binary.LittleEndian.AppendUint64(b, uint64(n))
	}
	return b
}

func decode(path, details []byte) Entry {
	number := func(i int) int64 { return int64(binary.LittleEndian.Uint64(details[8*i:])) }
	return Entry{string(path), number(0), number(1), number(2)}
}

// pageEntries is how many entries are stored and loaded together.
const pageEntries = 512

// A List keeps its first entries in memory, and the rest in a temporary file.
// It must be closed.
type List struct {
	Memory int64
	Spill  engines.SpillOptions // its Create must be set

	count int
	pages []page
	last  []byte // the entries that do not fill a page yet
	held  int64  // bytes of pages in memory
	file  engines.TempFile
	size  int64 // of file

	mu       sync.Mutex
	loaded   []Entry // of one page
	loadedAt int
}

// A page is held in data, or else lies in the file.
type page struct {
	data     []byte
	offset   int64
	size     int
	checksum uint32
}

// Len returns the number of entries.
func (l *List) Len() int { return l.count }

// Append adds an entry. It may not follow a call of At.
func (l *List) Append(e Entry) (err error) {
	l.last = binary.AppendUvarint(l.last, uint64(len(e.Path)))
	l.last = e.appendDetails(append(l.last, e.Path...))
	if l.count++; l.count%pageEntries != 0 {
		return nil
	}
	if l.held += int64(cap(l.last)); l.held <= l.Memory {
		l.pages, l.last = append(l.pages, page{data: l.last}), nil
		return nil
	}
	if l.file == nil {
		if l.file, err = l.Spill.Create(l.Spill.Dir); err != nil {
			return err
		}
	}
	_, err = l.file.WriteAt(l.last, l.size)
	l.pages = append(l.pages, page{offset: l.size, size: len(l.last), checksum: crc32.ChecksumIEEE(l.last)})
	l.size += int64(len(l.last))
	l.last = l.last[:0]
	return err
}

// At returns entry i. It is safe for concurrent use, and fastest in order.
func (l *List) At(i int) (Entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := i / pageEntries; l.loaded == nil || l.loadedAt != n {
		data, err := l.read(n)
		if err != nil {
			return Entry{}, err
		}
		l.loaded, l.loadedAt = l.loaded[:0], n
		for len(data) > 0 {
			size, start := binary.Uvarint(data)
			end := start + int(size)
			l.loaded = append(l.loaded, decode(data[start:end], data[end:]))
			data = data[end+detailSize:]
		}
	}
	return l.loaded[i%pageEntries], nil
}

func (l *List) read(n int) ([]byte, error) {
	if n == len(l.pages) {
		return l.last, nil
	}
	p := l.pages[n]
	if p.data != nil {
		return p.data, nil
	}
	data := make([]byte, p.size)
	if n, err := l.file.ReadAt(data, p.offset); n < len(data) {
		return nil, fmt.Errorf("reading it back: %w", err)
	}
	if crc32.ChecksumIEEE(data) != p.checksum {
		return nil, errors.New("its temporary file is damaged")
	}
	return data, nil
}

// Close deletes the temporary file.
func (l *List) Close() {
	if l.file != nil {
		_ = l.file.Close() // nothing more is wanted of it
	}
}
