// Package pb builds and reads protocol buffers by field number. Hadoop publishes
// no Go types, and a client needs only a few fields of each message. Callers
// name each message as Hadoop's .proto files do.
package pb

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrMalformed says that the peer does not speak the protocol.
var ErrMalformed = errors.New("the answer is not in Hadoop's protocol")

// A Message is an encoded message. The Add methods work like append. The others
// read a field, and return the zero value if it is absent.
type Message []byte

func (m Message) AddUint(n protowire.Number, v uint64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, n, protowire.VarintType), v)
}

func (m Message) AddInt(n protowire.Number, v int64) Message { return m.AddUint(n, uint64(v)) }

// AddSint adds a field of type sint32 or sint64.
func (m Message) AddSint(n protowire.Number, v int64) Message {
	return m.AddUint(n, protowire.EncodeZigZag(v))
}

func (m Message) AddBool(n protowire.Number, v bool) Message {
	return m.AddUint(n, protowire.EncodeBool(v))
}

func (m Message) AddFixed32(n protowire.Number, v int) Message {
	return protowire.AppendFixed32(protowire.AppendTag(m, n, protowire.Fixed32Type), uint32(v))
}

func (m Message) AddFixed64(n protowire.Number, v int64) Message {
	return protowire.AppendFixed64(protowire.AppendTag(m, n, protowire.Fixed64Type), uint64(v))
}

// Add adds bytes or a message.
func (m Message) Add(n protowire.Number, v []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, n, protowire.BytesType), v)
}

func (m Message) AddText(n protowire.Number, v string) Message { return m.Add(n, []byte(v)) }

type field struct {
	number  protowire.Number
	integer int64
	bytes   Message
}

func (m Message) fields(yield func(field) bool) {
	for len(m) > 0 {
		number, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			return
		}
		_, _, tagSize := protowire.ConsumeTag(m)
		f, value := field{number: number}, m[tagSize:size]
		switch kind {
		case protowire.VarintType:
			v, _ := protowire.ConsumeVarint(value)
			f.integer = int64(v)
		case protowire.Fixed32Type:
			f.integer = int64(int32(binary.LittleEndian.Uint32(value)))
		case protowire.Fixed64Type:
			f.integer = int64(binary.LittleEndian.Uint64(value))
		case protowire.BytesType:
			f.bytes, _ = protowire.ConsumeBytes(value)
		}
		if m = m[size:]; !yield(f) {
			return
		}
	}
}

func (m Message) find(n protowire.Number) field {
	for f := range m.fields {
		if f.number == n {
			return f
		}
	}
	return field{}
}

func (m Message) Has(n protowire.Number) bool    { return m.find(n).number == n }
func (m Message) Int(n protowire.Number) int64   { return m.find(n).integer }
func (m Message) Sint(n protowire.Number) int64  { return protowire.DecodeZigZag(uint64(m.Int(n))) }
func (m Message) Bool(n protowire.Number) bool   { return m.Int(n) != 0 }
func (m Message) Get(n protowire.Number) Message { return m.find(n).bytes }
func (m Message) Text(n protowire.Number) string { return string(m.Get(n)) }

// All returns the values of a repeated field of bytes or messages.
func (m Message) All(n protowire.Number) (values []Message) {
	for f := range m.fields {
		if f.number == n {
			values = append(values, f.bytes)
		}
	}
	return values
}

// Ints returns the values of a repeated field of numbers that is not packed.
func (m Message) Ints(n protowire.Number) (values []int64) {
	for f := range m.fields {
		if f.number == n {
			values = append(values, f.integer)
		}
	}
	return values
}

// AppendDelimited appends m to dst, after its length.
func AppendDelimited(dst []byte, m Message) []byte { return protowire.AppendBytes(dst, m) }

// CutDelimited undoes AppendDelimited. It returns nil if data holds no message.
func CutDelimited(data []byte) (m Message, rest []byte) {
	m, size := protowire.ConsumeBytes(data)
	if size < 0 {
		return nil, nil
	}
	return m, data[size:]
}

// ReadDelimited reads a short message that follows its length.
func ReadDelimited(r *bufio.Reader) (Message, error) {
	const longest = 1 << 20
	size, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, err
	}
	if size > longest {
		return nil, ErrMalformed
	}
	m := make(Message, size)
	_, err = io.ReadFull(r, m)
	return m, err
}

// Frame returns data after its length, in four bytes.
func Frame(data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
}

// ReadFrame undoes Frame.
func ReadFrame(r io.Reader) ([]byte, error) {
	const longest = 128 << 20 // Hadoop's ipc.maximum.response.length
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > longest {
		return nil, ErrMalformed
	}
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	return data, err
}
