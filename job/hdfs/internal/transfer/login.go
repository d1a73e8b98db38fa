package transfer

import (
	"bufio"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"fmt"
	"net"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
	"github.com/onesort/onesort/job/hdfs/internal/sasl"
)

// logIn does the SASL exchange that a secure cluster asks for, if any.
func (c *Client) logIn(ctx context.Context, conn *conn, token pb.Message) error {
	const service = "hdfs/0"
	text := base64.StdEncoding.EncodeToString
	switch {
	case c.EncryptionKey != nil:
		key, err := c.EncryptionKey(ctx)
		if err != nil {
			return err
		}
		user := fmt.Sprintf("%d %s %s", int32(key.Int(1)), key.Text(2), text(key.Get(3)))
		return conn.logIn(sasl.Digest(user, key.Get(4), service, []sasl.Protection{sasl.Privacy}))
	case len(c.Protections) == 0, conn.socket.RemoteAddr().(*net.TCPAddr).Port < 1024: // Hadoop trusts a port that only root can open
		return nil
	}
	return conn.logIn(sasl.Digest(text(token.Get(1)), token.Get(2), service, c.Protections))
}

func (c *conn) logIn(mechanism sasl.Mechanism) error {
	exchange := func(prefix string, m pb.Message) (pb.Message, error) { // DataTransferEncryptorMessageProto
		if _, err := c.out.Write(pb.AppendDelimited([]byte(prefix), m.AddInt(1, success))); err != nil {
			return nil, err
		}
		reply, err := pb.ReadDelimited(c.in)
		if err == nil && reply.Int(1) != success {
			err = errors.New("the DataNode refused the login") // its message quotes the token
		}
		return reply, err
	}
	reply, err := exchange("\xde\xad\xbe\xef", pb.Message{}.Add(2, nil))
	if err != nil {
		return err
	}
	response, err := mechanism.Respond(reply.Get(2))
	if err != nil {
		return err
	}
	const aesCTR = 2
	if reply, err = exchange("", pb.Message{}.Add(2, response).Add(4, pb.Message{}.AddInt(1, aesCTR))); err != nil {
		return err
	}
	layer, err := mechanism.Finish(reply.Get(2))
	if err != nil || layer == nil {
		return err
	}
	if reply.Has(4) {
		return c.useAES(layer, reply.Get(4))
	}
	in, out := c.in, c.out
	stream := &sasl.Stream{
		Layer:   layer,
		Receive: func() ([]byte, error) { return pb.ReadFrame(in) },
		Send: func(token []byte) error {
			_, err := out.Write(pb.Frame(token))
			return err
		},
	}
	c.in, c.out = bufio.NewReader(stream), stream
	return nil
}

// useAES takes a CipherOptionProto, in which the DataNode has sent its keys through layer.
func (c *conn) useAES(layer sasl.Layer, option pb.Message) error {
	stream := func(wrappedKey, iv []byte) (cipher.Stream, error) {
		key, err := layer.Unwrap(wrappedKey)
		if err != nil {
			return nil, err
		}
		block, err := aes.NewCipher(key)
		if err != nil || len(iv) != aes.BlockSize {
			return nil, pb.ErrMalformed
		}
		return cipher.NewCTR(block, iv), nil
	}
	toNode, err := stream(option.Get(2), option.Get(3))
	if err != nil {
		return err
	}
	fromNode, err := stream(option.Get(4), option.Get(5))
	if err != nil {
		return err
	}
	c.in, c.out = bufio.NewReader(cipher.StreamReader{S: fromNode, R: c.in}), cipher.StreamWriter{S: toNode, W: c.out}
	return nil
}
