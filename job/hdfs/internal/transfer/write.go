package transfer

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
)

const (
	// ChunkSize is the number of bytes under each checksum that is written.
	ChunkSize = 512

	// PacketSize is four times Hadoop's, since much of a DataNode's work is per packet.
	PacketSize = 256 << 10

	// headRoom lets a packet's lengths, header and checksums go before its data,
	// so that it is sent without a copy.
	headRoom = lengthsSize + 32 + PacketSize/ChunkSize*checksumSize

	heartbeatSequence = -1
)

// A Packet is a piece of a block.
type Packet struct {
	Offset   int64 // in the block; a multiple of ChunkSize unless the packet is Last
	Sequence int64
	Last     bool // it is empty, and closes the block

	buffer []byte // headRoom, then the data
}

func (p *Packet) Len() int { return max(len(p.buffer)-headRoom, 0) }

// Append adds data, which must fit in PacketSize.
func (p *Packet) Append(data []byte) {
	if p.buffer == nil {
		p.buffer = make([]byte, headRoom, headRoom+PacketSize)
	}
	p.buffer = append(p.buffer, data...)
}

// Reset empties the packet, and keeps its memory.
func (p *Packet) Reset() { *p = Packet{buffer: p.buffer[:min(len(p.buffer), headRoom)]} }

func (p *Packet) encode() []byte {
	if p.buffer == nil {
		p.buffer = make([]byte, headRoom)
	}
	data := p.buffer[headRoom:]
	sumsSize := (len(data) + ChunkSize - 1) / ChunkSize * checksumSize
	header := pb.Message{}.AddFixed64(1, p.Offset).AddFixed64(2, p.Sequence).AddBool(3, p.Last).AddFixed32(4, len(data))
	start := headRoom - sumsSize - len(header) - lengthsSize

	head := binary.BigEndian.AppendUint32(p.buffer[start:start], uint32(4+sumsSize+len(data)))
	head = append(binary.BigEndian.AppendUint16(head, uint16(len(header))), header...)
	table := crc32.MakeTable(crc32.Castagnoli)
	for chunk := range slices.Chunk(data, ChunkSize) {
		head = binary.BigEndian.AppendUint32(head, crc32.Checksum(chunk, table))
	}
	return p.buffer[start:]
}

// A Pipeline is a chain of DataNodes, each of which stores a block and passes it on.
type Pipeline struct {
	conn  *conn
	nodes int
}

// A NodeError blames one of the replicas of a pipeline.
type NodeError struct {
	Index int
	Err   error
}

func (e *NodeError) Error() string { return e.Err.Error() }
func (e *NodeError) Unwrap() error { return e.Err }

// A Resume describes a block whose pipeline broke.
type Resume struct {
	Stamp       int64 // the new generation stamp
	Acked, Sent int64 // bytes
	Closing     bool  // only the last packet was not acknowledged; setting up the pipeline then closes the block
}

// Write sets up a pipeline through b's replicas. The block is new, unless resume is given.
func (c *Client) Write(ctx context.Context, b Block, resume *Resume) (*Pipeline, *NodeError) {
	const streamingRecovery, closeRecovery, create = 3, 5, 6
	stage := int64(streamingRecovery)
	if resume == nil {
		stage, resume = create, new(Resume)
	} else if resume.Closing {
		stage = closeRecovery
	}
	request := pb.Message{}.AddInt(4, stage).AddInt(5, int64(len(b.Replicas))) // OpWriteBlockProto
	request = request.AddInt(6, resume.Acked).AddInt(7, resume.Sent).AddInt(8, resume.Stamp)
	request = request.Add(9, pb.Message{}.AddInt(1, crc32Castagnoli).AddInt(2, ChunkSize))
	request = request.AddInt(11, b.Replicas[0].StorageType).AddText(16, b.Replicas[0].StorageID)
	for _, r := range b.Replicas[1:] {
		request = request.Add(2, r.Node).AddInt(12, r.StorageType).AddText(17, r.StorageID)
	}

	conn, err := c.dial(ctx, b.Replicas[0].Address(c.UseHostNames), b.Token)
	if err != nil {
		return nil, &NodeError{0, err}
	}
	response, err := c.start(conn, writeBlock, b, request)
	if err != nil {
		conn.close()
		bad := slices.IndexFunc(b.Replicas, func(r Replica) bool { return r.Address(false) == response.Text(2) })
		return nil, &NodeError{max(bad, 0), err}
	}
	return &Pipeline{conn, len(b.Replicas)}, nil
}

// Send writes a packet. If that fails, so will Await, which can tell whose fault it is.
func (p *Pipeline) Send(packet *Packet) {
	_, _ = p.conn.out.Write(packet.encode())
}

// Heartbeat keeps the DataNodes from closing a pipeline that is idle.
func (p *Pipeline) Heartbeat() { p.Send(&Packet{Sequence: heartbeatSequence}) }

// Await waits until every DataNode has the oldest packet that is not yet acknowledged.
func (p *Pipeline) Await(packet *Packet) *NodeError {
	for {
		ack, err := pb.ReadDelimited(p.conn.in) // PipelineAckProto
		if err != nil {
			return &NodeError{0, err}
		}
		statuses := ack.Ints(2)
		for i, status := range statuses {
			if status != success {
				return &NodeError{min(i, p.nodes-1), fmt.Errorf("a packet failed with status %d", status)}
			}
		}
		switch sequence := ack.Sint(1); {
		case sequence == heartbeatSequence:
		case sequence == packet.Sequence && len(statuses) == p.nodes:
			return nil
		default:
			return &NodeError{0, pb.ErrMalformed}
		}
	}
}

func (p *Pipeline) Close() { p.conn.close() }
