package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

const utf8BOM = "\ufeff"

// BOM returns the size of the byte-order mark that head starts with, and the
// order of the bytes if it stands for UTF-16.
func BOM(head []byte) (size int, order binary.ByteOrder) {
	switch {
	case bytes.HasPrefix(head, []byte(utf8BOM)):
		return len(utf8BOM), nil
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return 2, binary.LittleEndian
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return 2, binary.BigEndian
	}
	return 0, nil
}

// Text returns what follows a byte-order mark, in UTF-8 if the mark said
// UTF-16. It refuses what [CheckText] does.
func Text(r io.Reader) (text io.Reader, hasBOM bool, err error) {
	buffered := bufio.NewReaderSize(r, HeadSize) // larger reads go around it
	head, err := buffered.Peek(HeadSize)
	if text = buffered; errors.Is(err, io.EOF) {
		text = io.LimitReader(buffered, int64(len(head))) // a terminal would wait for a second end
	} else if err != nil {
		return nil, false, err
	}
	if err := CheckText(head); err != nil {
		return nil, false, err
	}
	size, order := BOM(head)
	_, _ = io.CopyN(io.Discard, text, int64(size)) // they are in the buffer
	if order != nil {
		text = transform.NewReader(text, utf16Decoder{order: order})
	}
	return text, size > 0, nil
}

var (
	errUTF16Cut     = errors.New("the UTF-16 text ends in the middle of a character")
	errUTF16Damaged = errors.New("the UTF-16 text is damaged: it holds half of a surrogate pair")
)

// A utf16Decoder fails where that of x/text would put U+FFFD, which would
// change a row in silence.
type utf16Decoder struct {
	transform.NopResetter
	order binary.ByteOrder
}

func (d utf16Decoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for len(src)-read >= 2 {
		r, size := rune(d.order.Uint16(src[read:])), 2
		if utf16.IsSurrogate(r) {
			if size = 4; len(src)-read < size {
				break
			}
			if r = utf16.DecodeRune(r, rune(d.order.Uint16(src[read+2:]))); r == utf8.RuneError {
				return written, read, errUTF16Damaged
			}
		}
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
		read += size
	}
	switch {
	case read == len(src):
		return written, read, nil
	case atEOF:
		return written, read, errUTF16Cut
	}
	return written, read, transform.ErrShortSrc
}
