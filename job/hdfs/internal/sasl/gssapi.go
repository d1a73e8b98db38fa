package sasl

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/spnego"
)

// A kerberos is a login by GSSAPI, as in RFC 4752, and then its layer.
type kerberos struct {
	request []byte // the first response, until it is sent
	wanted  []Protection
	cipher  etype.EType
	key     []byte // of the session

	proved     bool
	protection Protection
	sequence   uint64
}

// Kerberos logs in to a service, such as "nn/host", with a ticket that it gets from user.
func Kerberos(user *client.Client, service string, wanted []Protection) (Mechanism, error) {
	ticket, key, err := user.GetServiceTicket(service)
	if err != nil {
		return nil, err
	}
	request, err := spnego.NewKRB5TokenAPREQ(user, ticket, key, []int{gssapi.ContextFlagInteg, gssapi.ContextFlagConf}, nil)
	if err != nil {
		return nil, err
	}
	k := &kerberos{wanted: wanted, key: key.KeyValue}
	if k.cipher, err = crypto.GetEtype(key.KeyType); err != nil {
		return nil, err
	}
	k.request, err = request.Marshal()
	return k, err
}

// Respond sends the ticket first. The server then offers its protections, one
// bit each, signed with the session key that only the true service can know.
func (k *kerberos) Respond(challenge []byte) ([]byte, error) {
	if request := k.request; request != nil {
		k.request = nil
		return request, nil
	}
	offer, err := k.Unwrap(challenge)
	if err != nil || len(offer) != 4 {
		return nil, errUnproved
	}
	chosen, err := choose(k.wanted, func(p Protection) bool { return offer[0]&(1<<p) != 0 })
	if err != nil {
		return nil, err
	}
	response, err := k.Wrap([]byte{1 << chosen, 0xff, 0xff, 0xff}) // the rest is the longest token that we take
	k.proved, k.protection = true, chosen
	return response, err
}

func (k *kerberos) Finish([]byte) (Layer, error) {
	switch {
	case !k.proved:
		return nil, errUnproved
	case k.protection == Authentication:
		return nil, nil
	}
	return k, nil
}

// The tokens are those of RFC 4121, section 4.2.6.2. The library signs them,
// but does not encrypt them.
const (
	headerSize = 16
	sealedFlag = 2
)

func (k *kerberos) Wrap(message []byte) ([]byte, error) {
	header := binary.BigEndian.AppendUint64([]byte{5, 4, 0, 0xff, 0, 0, 0, 0}, k.sequence)
	k.sequence++
	if k.protection == Privacy {
		header[2] = sealedFlag
		_, sealed, err := k.cipher.EncryptMessage(k.key, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, sealed...), err
	}
	signature, err := k.cipher.GetChecksumHash(k.key, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
	header[5] = byte(len(signature))
	return slices.Concat(header, message, signature), err
}

func (k *kerberos) Unwrap(token []byte) ([]byte, error) {
	if len(token) < headerSize+k.cipher.GetHMACBitLength()/8 {
		return nil, errAltered
	}
	header, body := token[:headerSize], token[headerSize:]
	extra := int(binary.BigEndian.Uint16(header[4:]))
	if k.protection == Privacy {
		plain, err := k.cipher.DecryptMessage(k.key, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
		if err != nil || !bytes.HasSuffix(plain, header) || len(plain) < headerSize+extra {
			return nil, errAltered
		}
		return plain[:len(plain)-headerSize-extra], nil
	}
	end := len(body) - extra
	clear(header[4:8])
	if end < 0 || !k.cipher.VerifyChecksum(k.key, slices.Concat(body[:end], header), body[end:], keyusage.GSSAPI_ACCEPTOR_SEAL) {
		return nil, errAltered
	}
	return body[:end], nil
}
