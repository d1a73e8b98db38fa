// Package transfer reads and writes blocks on DataNodes, by version 28 of
// Hadoop's data transfer protocol.
package transfer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
	"github.com/onesort/onesort/job/hdfs/internal/sasl"
)

const (
	dialTimeout = 5 * time.Second

	// silenceTimeout is longer than the minute that a DataNode waits for the next
	// one in a pipeline, so that the node that is to blame is the one reported.
	silenceTimeout = 90 * time.Second

	// A DataNode keeps an idle connection for four seconds.
	longestIdle = 3 * time.Second
)

// A Block is a block with the places of its replicas.
type Block struct {
	ID       pb.Message // ExtendedBlockProto
	Offset   int64      // in its file
	Token    pb.Message // TokenProto, which grants access
	Replicas []Replica
}

// A Replica is a disk on a DataNode.
type Replica struct {
	Node        pb.Message // DatanodeInfoProto
	StorageType int64
	StorageID   string
}

// ParseBlock reads a LocatedBlockProto.
func ParseBlock(m pb.Message) Block {
	b := Block{ID: m.Get(1), Offset: m.Int(2), Token: m.Get(5)}
	types, ids := m.Ints(7), m.All(8)
	for i, node := range m.All(3) {
		r := Replica{Node: node, StorageType: 1}
		if i < len(types) && i < len(ids) {
			r.StorageType, r.StorageID = types[i], string(ids[i])
		}
		b.Replicas = append(b.Replicas, r)
	}
	return b
}

func (b Block) Number() int64 { return b.ID.Int(2) }
func (b Block) Stamp() int64  { return b.ID.Int(3) } // its generation stamp
func (b Block) Size() int64   { return b.ID.Int(4) }

// IDWith returns the block's id with another generation stamp and size.
func (b Block) IDWith(stamp, size int64) pb.Message {
	return pb.Message{}.Add(1, b.ID.Get(1)).AddInt(2, b.Number()).AddInt(3, stamp).AddInt(4, size)
}

// Address returns the DataNode's host name or IP address, with its port.
func (r Replica) Address(byName bool) string {
	id := r.Node.Get(1) // DatanodeIDProto
	host := id.Text(1)
	if byName {
		host = id.Text(2)
	}
	return net.JoinHostPort(host, strconv.FormatInt(id.Int(4), 10))
}

// A Client connects to DataNodes. It is safe for concurrent use.
type Client struct {
	Name         string // under which it holds its leases
	UseHostNames bool

	// Protections, if any, make it log in to DataNodes with each block's token.
	Protections []sasl.Protection

	// EncryptionKey, if not nil, returns the DataEncryptionKeyProto for a cluster
	// that encrypts all transfers.
	EncryptionKey func(context.Context) (pb.Message, error)

	mu     sync.Mutex
	idle   map[string][]*conn
	failed map[string]time.Time
}

// A conn is a connection to a DataNode.
type conn struct {
	socket  net.Conn
	address string
	in      *bufio.Reader
	out     io.Writer
	release func() bool // stops a context from closing it
	rested  time.Time   // since when it has been idle
}

func (c *Client) dial(ctx context.Context, address string, token pb.Message) (*conn, error) {
	socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	conn := &conn{socket: socket, address: address, in: bufio.NewReader(timedConn{socket}), out: timedConn{socket}}
	conn.bind(ctx)
	if err := c.logIn(ctx, conn, token); err != nil {
		conn.close()
		return nil, err
	}
	return conn, nil
}

func (c *conn) bind(ctx context.Context) {
	c.release = context.AfterFunc(ctx, func() { c.socket.Close() })
}

func (c *conn) close() {
	c.release()
	c.socket.Close()
}

// takeIdle returns a connection that has served an earlier read, or nil.
func (c *Client) takeIdle(ctx context.Context, address string) *conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	for conns := c.idle[address]; len(conns) > 0; {
		conn := conns[len(conns)-1]
		conns = conns[:len(conns)-1]
		c.idle[address] = conns
		if time.Since(conn.rested) < longestIdle {
			conn.bind(ctx)
			return conn
		}
		conn.close()
	}
	return nil
}

func (c *Client) keepIdle(idle *conn) {
	if !idle.release() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle == nil {
		c.idle = map[string][]*conn{}
	}
	// A job visits many DataNodes in turn, and must not hold a socket to each.
	for address, conns := range c.idle {
		for len(conns) > 0 && time.Since(conns[0].rested) > longestIdle {
			conns[0].close()
			conns = conns[1:]
		}
		if c.idle[address] = conns; len(conns) == 0 {
			delete(c.idle, address)
		}
	}
	idle.rested = time.Now()
	c.idle[idle.address] = append(c.idle[idle.address], idle)
}

// Close ends the idle connections.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conns := range c.idle {
		for _, conn := range conns {
			conn.close()
		}
	}
	c.idle = nil
}

// NoteFailure records that a DataNode has just failed.
func (c *Client) NoteFailure(r Replica) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failed == nil {
		c.failed = map[string]time.Time{}
	}
	c.failed[r.Address(false)] = time.Now()
}

// ByHealth orders replicas by the last failure of their DataNodes, oldest first.
func (c *Client) ByHealth(a, b Replica) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failed[a.Address(false)].Compare(c.failed[b.Address(false)])
}

// The operations, and the statuses of their results.
const (
	writeBlock = 80
	readBlock  = 81

	success    = 0
	checksumOK = 6
)

// start sends the request for an operation, after adding the header that names
// the block, and returns the BlockOpResponseProto.
func (c *Client) start(conn *conn, operation byte, b Block, request pb.Message) (pb.Message, error) {
	header := pb.Message{}.Add(1, pb.Message{}.Add(1, b.ID).Add(2, b.Token)).AddText(2, c.Name)
	if _, err := conn.out.Write(pb.AppendDelimited([]byte{0, 28, operation}, request.Add(1, header))); err != nil {
		return nil, err
	}
	response, err := pb.ReadDelimited(conn.in)
	if err == nil && (!response.Has(1) || response.Int(1) != success) {
		err = errors.New(cmp.Or(response.Text(5), fmt.Sprint("the request failed with status ", response.Int(1))))
	}
	return response, err
}

var errHungUp = errors.New("the connection was closed early")

// A timedConn gives up on a peer that has gone silent. The protocol marks every
// end, so the end of the connection is always an error.
type timedConn struct{ net.Conn }

func (c timedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(silenceTimeout))
	n, err := c.Conn.Read(p)
	if errors.Is(err, io.EOF) {
		err = errHungUp
	}
	return n, err
}

func (c timedConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(silenceTimeout))
	return c.Conn.Write(p)
}
