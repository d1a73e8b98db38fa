package rpc

import (
	"bufio"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
	"github.com/onesort/onesort/job/hdfs/internal/sasl"
)

const protocol = "org.apache.hadoop.hdfs.protocol.ClientProtocol"

// Calls that are part of opening a connection have these ids.
const (
	contextCall = -3
	saslCall    = -33
)

// An Error is a Java exception that the NameNode raised.
type Error struct {
	Class   string // without its package
	Message string // its first line
}

func (e *Error) Error() string { return e.Message }

// A conn is a connection to one NameNode. It carries one call at a time.
type conn struct {
	net.Conn
	in       io.Reader
	out      io.Writer
	clientID []byte
}

// open greets the NameNode, and logs in.
func (c *conn) open(user string, login *Login) error {
	c.in, c.out = bufio.NewReader(c.Conn), c.Conn
	greeting := []byte("hrpc\x09\x00\x00")       // version, service class, and how to log in
	context := pb.Message{}.AddText(3, protocol) // IpcConnectionContextProto
	if login == nil {
		context = context.Add(2, pb.Message{}.AddText(1, user))
	} else {
		greeting[6] = saslCall & 0xff
	}
	if _, err := c.Write(greeting); err != nil {
		return err
	}
	if login != nil {
		if err := c.logIn(login); err != nil {
			return err
		}
	}
	return c.send(contextCall, -1, context)
}

func (c *conn) call(id int32, retries int, method string, request pb.Message) (pb.Message, error) {
	header := pb.Message{}.AddText(1, method).AddText(2, protocol).AddInt(3, 1) // RequestHeaderProto
	if err := c.send(id, retries, header, request); err != nil {
		return nil, err
	}
	return c.receive(id)
}

func (c *conn) send(id int32, retries int, messages ...pb.Message) error {
	const protocolBuffers, finalPacket = 2, 0
	header := pb.Message{}.AddInt(1, protocolBuffers).AddInt(2, finalPacket) // RpcRequestHeaderProto
	header = header.AddSint(3, int64(id)).Add(4, c.clientID).AddSint(5, int64(retries))
	packet := pb.AppendDelimited(nil, header)
	for _, m := range messages {
		packet = pb.AppendDelimited(packet, m)
	}
	_, err := c.out.Write(pb.Frame(packet))
	return err
}

func (c *conn) receive(id int32) (pb.Message, error) {
	packet, err := pb.ReadFrame(c.in)
	if err != nil {
		return nil, err
	}
	header, rest := pb.CutDelimited(packet) // RpcResponseHeaderProto
	if header.Int(2) != 0 {
		class := header.Text(4)
		class = class[strings.LastIndexAny(class, ".$")+1:]
		message, _, _ := strings.Cut(header.Text(5), "\n")
		if message == "" {
			message = class
		}
		return nil, &Error{class, message}
	}
	response, _ := pb.CutDelimited(rest)
	if response == nil || int32(header.Int(1)) != id {
		return nil, pb.ErrMalformed
	}
	return response, nil
}

// A Login is a way to prove who the user is.
type Login struct {
	Method    string // "KERBEROS" or "TOKEN"
	Mechanism sasl.Mechanism
}

// The states of RpcSaslProto.
const (
	saslSuccess = iota
	saslNegotiate
	saslInitiate
	saslChallenge
	saslResponse
	saslWrap
)

func (c *conn) logIn(login *Login) error {
	exchange := func(m pb.Message) (pb.Message, error) {
		if err := c.send(saslCall, -1, m); err != nil {
			return nil, err
		}
		return c.receive(saslCall)
	}
	step := func(state int64, token []byte) pb.Message { return pb.Message{}.AddInt(2, state).Add(3, token) }

	reply, err := exchange(pb.Message{}.AddInt(2, saslNegotiate))
	if err != nil {
		return err
	}
	var offer pb.Message // SaslAuth
	for _, auth := range reply.All(4) {
		if auth.Text(1) == login.Method {
			offer = auth
		}
	}
	if offer == nil {
		return loginError{errors.New("the settings ask for Kerberos, but the NameNode does not offer it")}
	}
	token, err := login.Mechanism.Respond(offer.Get(5))
	if err != nil {
		return loginError{err}
	}
	choice := pb.Message{}.Add(1, offer.Get(1)).Add(2, offer.Get(2)).Add(3, offer.Get(3)).Add(4, offer.Get(4))
	reply, err = exchange(step(saslInitiate, token).Add(4, choice))
	for err == nil && reply.Int(2) == saslChallenge {
		if token, err = login.Mechanism.Respond(reply.Get(3)); err != nil {
			return loginError{err}
		}
		reply, err = exchange(step(saslResponse, token))
	}
	if err != nil {
		return err
	}
	layer, err := login.Mechanism.Finish(reply.Get(3))
	if err != nil {
		return loginError{err}
	}
	if layer != nil { // whole calls now travel inside the tokens of other calls
		outer := *c
		stream := &sasl.Stream{
			Layer: layer,
			Send:  func(token []byte) error { return outer.send(saslCall, -1, step(saslWrap, token)) },
			Receive: func() ([]byte, error) {
				reply, err := outer.receive(saslCall)
				return reply.Get(3), err
			},
		}
		c.in, c.out = stream, stream
	}
	return nil
}

// A loginError is one that another try would not cure.
type loginError struct{ error }

func (e loginError) Unwrap() error { return e.error }
