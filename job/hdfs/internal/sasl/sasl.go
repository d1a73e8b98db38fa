// Package sasl has the client's side of the two SASL mechanisms that Hadoop
// uses: GSSAPI for Kerberos tickets, and DIGEST-MD5 for Hadoop's own tokens.
// No error of this package holds a credential.
package sasl

import (
	"errors"
	"fmt"
	"slices"
)

// A Protection says what happens to the bytes that follow a login.
type Protection int

const (
	Authentication Protection = iota // nothing
	Integrity                        // they are signed
	Privacy                          // they are signed and encrypted
)

var protectionNames = []string{"authentication", "integrity", "privacy"}

func (p Protection) String() string { return protectionNames[p] }

// ParseProtections reads Hadoop's names for protections.
func ParseProtections(names []string) ([]Protection, error) {
	var list []Protection
	for _, name := range names {
		i := slices.Index(protectionNames, name)
		if i < 0 {
			return nil, fmt.Errorf("%q is none of %q", name, protectionNames)
		}
		list = append(list, Protection(i))
	}
	return list, nil
}

// choose returns the first wanted protection that the server offers. If none
// is named, any will do.
func choose(wanted []Protection, offered func(Protection) bool) (Protection, error) {
	if len(wanted) == 0 {
		wanted = []Protection{Authentication, Integrity, Privacy}
	}
	if i := slices.IndexFunc(wanted, offered); i >= 0 {
		return wanted[i], nil
	}
	return 0, fmt.Errorf("the server offers none of the protections %v, which the settings ask for", wanted)
}

// A Mechanism is one login.
type Mechanism interface {
	// Respond answers the server's next challenge.
	Respond(challenge []byte) ([]byte, error)

	// Finish takes the server's last message, and fails unless the server has
	// proved who it is. The layer is nil if the protection is Authentication.
	Finish(last []byte) (Layer, error)
}

// A Layer protects the messages that follow a login.
type Layer interface {
	Wrap(message []byte) ([]byte, error)
	Unwrap(token []byte) ([]byte, error)
}

var (
	errUnproved = errors.New("the server did not prove who it is")
	errAltered  = errors.New("a message from the server failed its integrity check")
)

// A Stream reads and writes bytes through a Layer. Send and Receive carry its tokens.
type Stream struct {
	Layer
	Send    func(token []byte) error
	Receive func() ([]byte, error)

	unread []byte
}

func (s *Stream) Write(p []byte) (int, error) {
	token, err := s.Wrap(p)
	if err == nil {
		err = s.Send(token)
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (s *Stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		token, err := s.Receive()
		if err != nil {
			return 0, err
		}
		if s.unread, err = s.Unwrap(token); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}
