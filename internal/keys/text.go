package keys

import (
	"bytes"

	"github.com/onesort/onesort/engines"
)

// The code of a text is its bytes and a final 0x00. So that this is the only
// 0x00, the text's own 0x00 and 0x01 become 0x01 0x01 and 0x01 0x02. A text is
// never missing, so its code may start with any byte.
var textType = keyType{
	name: Text, noun: "text",
	encode:    func(_ *Column, dst, field []byte) ([]byte, problem) { return appendTextCode(dst, field), none },
	encodeAll: encodeTexts,
	size:      func(key []byte, flip byte) int { return bytes.IndexByte(key, textEnd^flip) + 1 },
	decode:    decodeText,
}

const (
	textEnd    = 0x00
	textEscape = 0x01
)

func appendTextCode(dst, text []byte) []byte {
	for _, c := range text {
		if c <= textEscape {
			dst, c = append(dst, textEscape), c+1
		}
		dst = append(dst, c)
	}
	return append(dst, textEnd)
}

// encodeTexts copies the whole column as if no byte needed an escape, and then
// checks that with two vector searches.
func encodeTexts(_ *Column, s *Strip, fields, codes []engines.Span) {
	start := len(s.Data)
	for i, text := range s.join([][]engines.Span{fields}, string(rune(textEnd))) {
		codes[i] = engines.Span{Start: text.Start, End: text.End + 1}
	}
	if copied := s.Data[start:]; bytes.Count(copied, []byte{textEnd}) == s.Len && !has(copied, textEscape) {
		return
	}
	s.Data = s.Data[:start]
	for i, field := range fields[:s.Len] {
		codes[i] = s.store(appendTextCode(s.Data, s.Bytes(field)))
	}
}

func decodeText(dst, code []byte, flip byte) []byte {
	for i := 0; i < len(code)-1; i++ {
		c := code[i] ^ flip
		if c == textEscape {
			i++
			c = code[i] ^ flip - 1
		}
		dst = append(dst, c)
	}
	return dst
}
