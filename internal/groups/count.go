package groups

import (
	"bytes"
	"encoding/binary"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
)

// Count returns the number of distinct keys in b, which is not empty, and
// whether they are in order.
func Count(b *engines.Batch, order engines.Order) (keys int64, ok bool) {
	var rises, falls int64
	switch {
	case b.KeyType != order.KeyType:
		return 0, false
	case b.KeyType == engines.Text:
		rises, falls = textSteps(b)
	default:
		rises, falls = intSteps(b.Ints[:b.Len()])
	}
	if order.Reverse {
		return 1 + falls, rises == 0
	}
	return 1 + rises, falls == 0
}

// These count how often a key is above the one before it, and how often below.
// They run for every row, so they avoid branches that depend on the keys.

func intSteps(keys []int64) (rises, falls int64) {
	// A block of one key is common, and the library compares memory fastest.
	if keys[0] == keys[len(keys)-1] && mem.Equal(keys[1:], keys[:len(keys)-1]) {
		return 0, 0
	}
	before := keys[0]
	for _, key := range keys {
		rises, falls, before = rises+one(key > before), falls+one(key < before), key
	}
	return rises, falls
}

func textSteps(b *engines.Batch) (rises, falls int64) {
	before := b.Texts[0]
	beforeHead := head(b.Data, before)
	for _, key := range b.Texts[1:b.Len()] {
		keyHead := head(b.Data, key)
		if keyHead != beforeHead || key.Len() == before.Len() && key.Len() <= 8 {
			rises, falls = rises+one(keyHead > beforeHead), falls+one(keyHead < beforeHead)
		} else {
			order := bytes.Compare(b.Bytes(key), b.Bytes(before))
			rises, falls = rises+one(order > 0), falls+one(order < 0)
		}
		before, beforeHead = key, keyHead
	}
	return rises, falls
}

// head returns a key's first eight bytes, padded with zeros, as a number.
func head(data []byte, key engines.Span) uint64 {
	text := data[key.Start:]
	if len(text) < 8 {
		var padded [8]byte
		copy(padded[:], text)
		text = padded[:]
	}
	return binary.BigEndian.Uint64(text) &^ (^uint64(0) >> uint(8*key.Len()))
}

func one(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
