package conformance

import (
	"compress/gzip"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// compressionOf returns "gzip", "zstd" or "" for the name of an output.
func compressionOf(name string) string {
	return map[string]string{".gz": "gzip", ".zst": "zstd"}[path.Ext(name)]
}

func decompress(compression, data string) (text []byte, err error) {
	var r io.Reader = strings.NewReader(data)
	switch {
	case compression == "":
	case data == "": // no stream at all, which zstd's reader would accept
		err = io.ErrUnexpectedEOF
	case compression == "gzip":
		r, err = gzip.NewReader(r)
	default:
		r, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) // so it starts no goroutine, and needs no Close
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
