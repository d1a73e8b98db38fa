// Package rpc calls the active one among a cluster's NameNodes, by Hadoop's IPC
// protocol, version 9.
package rpc

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
)

const (
	answerTimeout = time.Minute

	// lastCallTimeout is the time for each call once the context has ended, which
	// is when a job removes its files.
	lastCallTimeout = 3 * time.Second
)

// A Client is safe for concurrent use.
type Client struct {
	Addresses []string
	User      string

	// Login, if not nil, takes the place of User. It is called for each new
	// connection, so that it finds a ticket that has been renewed.
	Login func(address string) (*Login, error)

	// FirstTimeout is how long the NameNodes together may take to give a first answer.
	FirstTimeout time.Duration

	// A call is made up to Attempts times. Once every NameNode has been tried, the
	// pause between attempts starts at ShortestPause, and doubles up to LongestPause.
	Attempts                    int
	ShortestPause, LongestPause time.Duration

	mu       sync.Mutex
	id       []byte
	calls    int32
	current  int // index in Addresses
	conn     *conn
	answered bool // a NameNode has been heard from
}

// Call calls a method of ClientProtocol. It follows a failover, and waits while
// the NameNode is not ready. All attempts carry the same client id and call id,
// by which the NameNodes' retry cache keeps a change from being made twice.
func (c *Client) Call(ctx context.Context, method string, request pb.Message) (pb.Message, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.id == nil {
		c.id = []byte(rand.Text()[:16])
	}
	c.calls++

	pause := c.ShortestPause
	for attempt := 1; ; attempt++ {
		response, err := c.attempt(ctx, attempt-1, method, request)
		remote, isRemote := errors.AsType[*Error](err)
		c.answered = c.answered || err == nil || isRemote
		if _, failed := errors.AsType[loginError](err); err == nil || failed {
			return response, err
		}
		switch {
		case !isRemote, remote.Class == "StandbyException", remote.Class == "ObserverRetryOnActiveException":
			err = fmt.Errorf("cannot reach the NameNode at %s: %w", c.Addresses[c.current], err)
			c.disconnect()
			c.current = (c.current + 1) % len(c.Addresses)
		case remote.Class != "RetriableException" && remote.Class != "NotReplicatedYetException":
			return nil, err
		}

		if attempt < len(c.Addresses) {
			continue
		}
		if attempt >= c.Attempts || !c.answered { // an address that never answered is probably wrong
			return nil, errors.Join(context.Cause(ctx), err)
		}
		if err := Sleep(ctx, pause); err != nil {
			return nil, err
		}
		pause = min(2*pause, c.LongestPause)
	}
}

func (c *Client) attempt(ctx context.Context, retries int, method string, request pb.Message) (response pb.Message, err error) {
	timeout := answerTimeout
	if !c.answered {
		timeout = c.FirstTimeout / time.Duration(len(c.Addresses))
	}
	limit, cancel := context.WithTimeoutCause(context.Background(), timeout, fmt.Errorf("no answer in %v", timeout))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastCallTimeout, cancel) })()

	address, fresh := c.Addresses[c.current], c.conn == nil
	var login *Login
	if fresh && c.Login != nil {
		if login, err = c.Login(address); err != nil {
			return nil, loginError{err}
		}
	}
	if fresh {
		socket, err := new(net.Dialer).DialContext(limit, "tcp", address)
		if err != nil {
			return nil, err
		}
		c.conn = &conn{Conn: socket, clientID: c.id}
	}

	conn := c.conn
	stop := context.AfterFunc(limit, func() { conn.Close() })
	if fresh {
		err = conn.open(c.User, login)
	}
	opened := err == nil
	if opened {
		response, err = conn.call(c.calls, retries, method, request)
	}
	if !stop() {
		opened, err = false, context.Cause(limit)
	}
	if !opened {
		c.disconnect()
	}
	return response, err
}

func (c *Client) disconnect() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}

// Close ends the connection.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.disconnect()
}

// Sleep waits for d, or fails when ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
