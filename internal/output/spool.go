package output

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/onesort/onesort/engines"
)

// A partSpool keeps the rows of any number of parts in one temporary file.
//
// Each part fills a slot in memory, and writes it out when it is full. A slot
// starts with a checksum and the offset of the part's next slot, so memory does
// not grow with the rows.
type partSpool struct {
	file     engines.TempFile
	slotSize int
	size     int64 // given out to slots so far
	parts    []spooledPart
}

type spooledPart struct {
	first, next int64 // offsets of slots; they are equal until one is written
	slot        []byte
}

const (
	slotLinkAt     = 4
	slotHeaderSize = 12
	minSlot        = 128
	maxSlot        = 256 << 10
)

func newPartSpool(c *Config) (*partSpool, error) {
	parts, memory := c.Parts, c.SpoolMemory
	slotSize := min(memory/int64(parts), maxSlot)
	if slotSize < minSlot {
		return nil, c.Printer.Errorf("%d partitions cannot fit in --memory: it has room for %d", parts, memory/minSlot)
	}
	file, err := c.CreateTemp()
	if err != nil {
		return nil, err
	}
	return &partSpool{file: file, slotSize: int(slotSize), parts: make([]spooledPart, parts)}, nil
}

func (s *partSpool) newSlot() int64 {
	s.size += int64(s.slotSize)
	return s.size - int64(s.slotSize)
}

func (s *partSpool) write(part int, text []byte) error {
	p := &s.parts[part]
	if p.slot == nil {
		first := s.newSlot()
		*p = spooledPart{first, first, make([]byte, slotHeaderSize, s.slotSize)}
	}
	for len(p.slot)+len(text) > s.slotSize {
		text = text[copy(p.slot[len(p.slot):s.slotSize], text):]
		full, at := p.slot[:s.slotSize], p.next
		p.slot, p.next = p.slot[:slotHeaderSize], s.newSlot()
		binary.LittleEndian.PutUint64(full[slotLinkAt:], uint64(p.next))
		binary.LittleEndian.PutUint32(full, slotChecksum(full, at))
		if _, err := s.file.WriteAt(full, at); err != nil {
			return err
		}
	}
	p.slot = append(p.slot, text...)
	return nil
}

func slotChecksum(slot []byte, offset int64) uint32 {
	return crc32.Update(uint32(offset)^uint32(offset>>32), crc32.IEEETable, slot[slotLinkAt:])
}

// copyTo writes the rows of one part to dst.
func (s *partSpool) copyTo(ctx context.Context, dst io.Writer, part int) error {
	p := &s.parts[part]
	if p.slot == nil {
		return nil
	}
	slot := make([]byte, s.slotSize)
	for at := p.first; at != p.next && ctx.Err() == nil; at = int64(binary.LittleEndian.Uint64(slot[slotLinkAt:])) {
		if n, err := s.file.ReadAt(slot, at); n < len(slot) {
			return fmt.Errorf("reading back partitioned rows: %w", err)
		}
		if binary.LittleEndian.Uint32(slot) != slotChecksum(slot, at) {
			return errors.New("the temporary file of partitioned rows is damaged")
		}
		if _, err := dst.Write(slot[slotHeaderSize:]); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := dst.Write(p.slot[slotHeaderSize:])
	p.slot = nil
	return err
}
