package sasl

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/rc4"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A digest is a login by DIGEST-MD5, as in RFC 2831. MD5 and RC4 are weak, but
// they are what Hadoop's servers speak.
type digest struct {
	user, password string
	uri            string
	wanted         []Protection
	cnonce         string

	protection Protection
	session    [md5.Size]byte // H(A1)
	proof      string         // what the server must answer
}

// Digest logs in with a token's name and secret to the service at uri.
func Digest(user string, secret []byte, uri string, wanted []Protection) Mechanism {
	return &digest{user: user, password: base64.StdEncoding.EncodeToString(secret), uri: uri, wanted: wanted, cnonce: rand.Text()}
}

var (
	directive = regexp.MustCompile(`([\w-]+)=(?:"([^"]*)"|([^,]*))`)
	qopNames  = []string{"auth", "auth-int", "auth-conf"}
)

func directives(text []byte) map[string]string {
	values := map[string]string{}
	for _, match := range directive.FindAllStringSubmatch(string(text), -1) {
		values[match[1]] = match[2] + match[3]
	}
	return values
}

func (d *digest) Respond(challenge []byte) (response []byte, err error) {
	asked := directives(challenge)
	lists := func(name, item string) bool { return slices.Contains(strings.Split(asked[name], ","), item) }
	if asked["qop"] == "" {
		asked["qop"] = qopNames[Authentication]
	}
	if d.protection, err = choose(d.wanted, func(p Protection) bool { return lists("qop", qopNames[p]) }); err != nil {
		return nil, err
	}
	realm, nonce, qop := asked["realm"], asked["nonce"], qopNames[d.protection]

	secret := md5.Sum([]byte(d.user + ":" + realm + ":" + d.password))
	d.session = md5.Sum(fmt.Appendf(secret[:], ":%s:%s", nonce, d.cnonce))
	sign := func(method string) string {
		a2 := method + ":" + d.uri
		if d.protection != Authentication {
			a2 += ":" + strings.Repeat("0", 32)
		}
		return fmt.Sprintf("%x", md5.Sum(fmt.Appendf(nil, "%x:%s:00000001:%s:%s:%x", d.session, nonce, d.cnonce, qop, md5.Sum([]byte(a2)))))
	}
	d.proof = sign("")
	response = fmt.Appendf(nil, `charset=utf-8,username="%s",realm="%s",nonce="%s",nc=00000001,cnonce="%s",digest-uri="%s",response=%s,qop=%s`,
		d.user, realm, nonce, d.cnonce, d.uri, sign("AUTHENTICATE"), qop)
	if d.protection == Privacy {
		if !lists("cipher", "rc4") {
			return nil, errors.New("the server offers no cipher that is supported; set dfs.encrypt.data.transfer.algorithm=rc4")
		}
		response = append(response, `,cipher="rc4"`...)
	}
	return response, nil
}

func (d *digest) Finish(last []byte) (Layer, error) {
	if d.proof == "" || !hmac.Equal([]byte(directives(last)["rspauth"]), []byte(d.proof)) {
		return nil, errUnproved
	}
	if d.protection == Authentication {
		return nil, nil
	}
	return &digestLayer{d.direction("client-to-server"), d.direction("server-to-client")}, nil
}

type digestLayer struct{ out, in direction }

// A direction holds the keys for the messages that go one way, and counts them.
type direction struct {
	signingKey [md5.Size]byte
	cipher     *rc4.Cipher // nil without privacy
	sequence   uint32
}

func (d *digest) direction(name string) direction {
	key := func(constant string) [md5.Size]byte { return md5.Sum(fmt.Appendf(d.session[:], constant, name)) }
	way := direction{signingKey: key("Digest session key to %s signing key magic constant")}
	if d.protection == Privacy {
		sealingKey := key("Digest H(A1) to %s sealing key magic constant")
		way.cipher, _ = rc4.NewCipher(sealingKey[:]) // fails only for a key of the wrong size
	}
	return way
}

// A token is its message, a signature, and a trailer that is never encrypted.
const (
	signatureSize = 10
	trailerSize   = 6
)

// sign returns the signature and trailer of the next message.
func (d *direction) sign(message []byte) []byte {
	sequence := binary.BigEndian.AppendUint32(nil, d.sequence)
	d.sequence++
	mac := hmac.New(md5.New, d.signingKey[:])
	mac.Write(sequence)
	mac.Write(message)
	return slices.Concat(mac.Sum(nil)[:signatureSize], []byte{0, 1}, sequence)
}

func (d *direction) crypt(token []byte) {
	if secret := token[:len(token)-trailerSize]; d.cipher != nil {
		d.cipher.XORKeyStream(secret, secret)
	}
}

func (l *digestLayer) Wrap(message []byte) ([]byte, error) {
	token := slices.Concat(message, l.out.sign(message))
	l.out.crypt(token)
	return token, nil
}

func (l *digestLayer) Unwrap(token []byte) ([]byte, error) {
	end := len(token) - signatureSize - trailerSize
	if end < 0 {
		return nil, errAltered
	}
	if l.in.crypt(token); !hmac.Equal(token[end:], l.in.sign(token[:end])) {
		return nil, errAltered
	}
	return token[:end], nil
}
