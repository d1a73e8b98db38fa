package sasl

import (
	"errors"
	"strings"
	"testing"
)

// The exchange is the example in section 4 of RFC 2831.
func TestDigestGivesTheStandardsAnswer(t *testing.T) {
	d := &digest{user: "chris", password: "secret", uri: "imap/elwood.innosoft.com", cnonce: "OA6MHXh6VqTrRk"}
	challenge := []byte(`realm="elwood.innosoft.com",nonce="OA6MG9tEQGm2hh",qop="auth",algorithm=md5-sess,charset=utf-8`)
	if response, err := d.Respond(challenge); !strings.Contains(string(response), "response=d388dad90d4bbd760a152321f2143af7") {
		t.Errorf("got %s: %v", response, err)
	}
	if _, err := d.Finish([]byte("rspauth=ea40f60335c427b5527b84dbabcdfffd")); err != nil {
		t.Error(err)
	}
	if _, err := d.Finish([]byte("rspauth=ea40f60335c427b5527b84dbabcdfffe")); !errors.Is(err, errUnproved) {
		t.Errorf("a false proof gave %v", err)
	}
	d.wanted = []Protection{Privacy}
	if _, err := d.Respond(challenge); err == nil {
		t.Error("a server without privacy was accepted")
	}
}

func TestDigestLayerRefusesAlteredAndRepeatedMessages(t *testing.T) {
	for _, protection := range []Protection{Integrity, Privacy} {
		d := &digest{protection: protection}
		echo := &digestLayer{d.direction("one way"), d.direction("one way")}
		token, _ := echo.Wrap([]byte("message"))
		if got, err := echo.Unwrap([]byte(string(token))); string(got) != "message" {
			t.Errorf("%v: got %q: %v", protection, got, err)
		}
		altered, _ := echo.Wrap([]byte("message"))
		altered[0] ^= 1
		for _, bad := range [][]byte{altered, token, nil} {
			if _, err := echo.Unwrap(bad); !errors.Is(err, errAltered) {
				t.Errorf("%v: %q gave %v", protection, bad, err)
			}
		}
	}
}
