package rpc

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
)

// newClient returns the client of two NameNodes that between them give these
// answers in turn: an exception's class, "hang up", or "" for success. They
// send the header of each call to the channel.
func newClient(t *testing.T, answers ...string) (*Client, chan pb.Message) {
	script, calls := make(chan string, len(answers)), make(chan pb.Message, len(answers))
	for _, answer := range answers {
		script <- answer
	}
	serve := func(conn net.Conn) {
		defer conn.Close()
		_, _ = io.CopyN(io.Discard, conn, int64(len("hrpc...")))
		_, _ = pb.ReadFrame(conn) // the connection's context
		for packet, err := pb.ReadFrame(conn); err == nil; packet, err = pb.ReadFrame(conn) {
			call, _ := pb.CutDelimited(packet)
			calls <- call
			answer := <-script
			if answer == "hang up" {
				return
			}
			header := pb.Message{}.AddInt(1, call.Sint(3)).AddBool(2, answer != "").AddText(4, "org.apache."+answer)
			_, _ = conn.Write(pb.Frame(pb.AppendDelimited(pb.AppendDelimited(nil, header), nil)))
		}
	}
	c := &Client{User: "user", FirstTimeout: time.Minute, Attempts: 6}
	t.Cleanup(c.Close)
	for range 2 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		c.Addresses = append(c.Addresses, listener.Addr().String())
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				go serve(conn)
			}
		}()
	}
	return c, calls
}

func TestEveryAttemptIsTheSameCall(t *testing.T) {
	c, calls := newClient(t, "StandbyException", "hang up", "RetriableException", "NotReplicatedYetException", "")
	if _, err := c.Call(t.Context(), "addBlock", nil); err != nil || len(calls) != 5 {
		t.Fatalf("%d attempts gave %v", len(calls), err)
	}
	first := <-calls
	for retries := range int64(4) {
		if call := <-calls; call.Sint(3) != first.Sint(3) || call.Text(4) != first.Text(4) || call.Sint(5) != retries+1 {
			t.Errorf("retry %d has the header %q, after %q", retries+1, call, first)
		}
	}
}

func TestCallsGiveUp(t *testing.T) {
	for want, answers := range map[string][]string{
		"AccessControlException": {"StandbyException", "AccessControlException"},
		"StandbyException":       strings.Fields(strings.Repeat("StandbyException ", 6)),
		"cannot reach":           {"hang up", "hang up"}, // neither has ever answered
	} {
		c, calls := newClient(t, answers...)
		if _, err := c.Call(t.Context(), "create", nil); err == nil || !strings.Contains(err.Error(), want) || len(calls) != len(answers) {
			t.Errorf("%d attempts gave %v, want %s", len(calls), err, want)
		}
	}
}

func TestCanceledJobCanCleanUpButDoesNotWait(t *testing.T) {
	c, _ := newClient(t, "", "StandbyException", "StandbyException")
	c.ShortestPause = time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Call(ctx, "delete", nil); err != nil {
		t.Error(err)
	}
	if _, err := c.Call(ctx, "delete", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
}
