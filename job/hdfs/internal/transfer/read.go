package transfer

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
)

// A block travels in packets:
//
//	4 bytes    the size of these 4 bytes, the checksums and the data
//	2 bytes    the size of the header
//	header     a PacketHeaderProto
//	checksums  4 bytes for each chunk of the data
//	data       which starts where a chunk does
//
// An empty packet that is marked as the last ends it.
const (
	lengthsSize   = 6
	checksumSize  = 4
	longestPacket = 16 << 20
)

// The types of ChecksumProto.
const (
	noChecksum = iota
	crc32IEEE
	crc32Castagnoli
)

// ErrChecksum says that a replica is damaged.
var ErrChecksum = errors.New("the data does not match its checksum")

// A Reader reads a range of one replica. It returns no byte that it has not
// checked, and reports the end only after the whole range.
type Reader struct {
	client *Client
	conn   *conn

	table     *crc32.Table // nil if the block was stored without checksums
	chunkSize int

	offset, end int64  // in the block, of what the caller has yet to get
	next        int64  // of the next packet
	unread      []byte // the checked bytes at offset
	head, data  []byte // buffers
}

// Read asks a replica for the bytes of b from offset to end. Once ctx ends, reads fail.
func (c *Client) Read(ctx context.Context, b Block, from Replica, offset, end int64) (*Reader, error) {
	address := from.Address(c.UseHostNames)
	r := &Reader{client: c, offset: offset, end: end}
	if r.conn = c.takeIdle(ctx, address); r.conn != nil && r.start(b) == nil {
		return r, nil
	}
	var err error
	if r.conn, err = c.dial(ctx, address, b.Token); err != nil {
		return nil, err
	}
	return r, r.start(b)
}

func (r *Reader) start(b Block) error {
	response, err := r.client.start(r.conn, readBlock, b, pb.Message{}.AddInt(2, r.offset).AddInt(3, r.end-r.offset))
	info := response.Get(4) // ReadOpChecksumInfoProto
	kind := info.Get(1).Int(1)
	r.chunkSize, r.next = int(info.Get(1).Int(2)), info.Int(2)
	switch {
	case err != nil:
	case r.chunkSize <= 0 || r.next > r.offset:
		err = pb.ErrMalformed
	case kind == crc32IEEE:
		r.table = crc32.IEEETable
	case kind == crc32Castagnoli:
		r.table = crc32.MakeTable(crc32.Castagnoli)
	case kind != noChecksum:
		err = fmt.Errorf("checksums of type %d are not supported", kind)
	}
	if err != nil {
		r.Close()
	}
	return err
}

func (r *Reader) Read(p []byte) (n int, err error) {
	if r.offset == r.end {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), r.end-r.offset)]
	for len(r.unread) == 0 {
		skip := r.offset - r.next // of the first chunk
		data, err := r.readPacket(p)
		if err != nil {
			return 0, err
		}
		if len(data) == 0 {
			return 0, errors.New("the replica is shorter than its block")
		}
		r.unread = data[min(skip, int64(len(data))):]
	}
	if n = min(len(p), len(r.unread)); n > 0 && &p[0] != &r.unread[0] {
		copy(p, r.unread)
	}
	r.unread, r.offset = r.unread[n:], r.offset+int64(n)
	return n, nil
}

// readPacket returns the checked data of the next packet. It reads it straight
// into p if that is where all of it belongs.
func (r *Reader) readPacket(p []byte) ([]byte, error) {
	read := func(buffer *[]byte, size int) error {
		*buffer = slices.Grow((*buffer)[:0], size)[:size]
		_, err := io.ReadFull(r.conn.in, *buffer)
		return err
	}
	if err := read(&r.head, lengthsSize); err != nil {
		return nil, err
	}
	rest := int(binary.BigEndian.Uint32(r.head)) - 4
	if err := read(&r.head, int(binary.BigEndian.Uint16(r.head[4:]))); err != nil {
		return nil, err
	}
	header, sumsSize := pb.Message(r.head), 0
	size := int(header.Int(4))
	if r.table != nil {
		sumsSize = (size + r.chunkSize - 1) / r.chunkSize * checksumSize
	}
	if size < 0 || size > longestPacket || rest != sumsSize+size || size > 0 && header.Int(1) != r.next {
		return nil, pb.ErrMalformed
	}
	if err := read(&r.head, sumsSize); err != nil {
		return nil, err
	}
	data := &r.data
	if r.next == r.offset && size <= len(p) {
		data = &p
	}
	if err := read(data, size); err != nil {
		return nil, err
	}
	for sums, chunks := r.head, *data; len(sums) > 0; sums = sums[checksumSize:] {
		chunk := chunks[:min(len(chunks), r.chunkSize)]
		if crc32.Checksum(chunk, r.table) != binary.BigEndian.Uint32(sums) {
			return nil, ErrChecksum
		}
		chunks = chunks[len(chunk):]
	}
	r.next += int64(size)
	return *data, nil
}

// Close keeps the connection for another read, if the whole range has come.
func (r *Reader) Close() {
	if r.offset == r.end {
		data, err := r.readPacket(nil)
		if err == nil && len(data) == 0 {
			if _, err := r.conn.out.Write(pb.AppendDelimited(nil, pb.Message{}.AddInt(1, checksumOK))); err == nil {
				r.client.keepIdle(r.conn)
				return
			}
		}
	}
	r.conn.close()
}
