// Package codec turns stored bytes into text, and text into stored bytes.
package codec

import (
	"fmt"
	"path"
	"strings"
)

// A Format is a kind of compression, named by its suffix.
type Format string

const (
	Plain   Format = ""
	Gzip    Format = ".gz"
	Bzip2   Format = ".bz2"
	Zstd    Format = ".zst"
	Deflate Format = ".deflate" // zlib, as Hadoop's DefaultCodec writes it
	Snappy  Format = ".snappy"  // in Hadoop's blocks
	LZ4     Format = ".lz4"     // in Hadoop's blocks
)

// ForName returns the format that a file's name promises.
func ForName(name string) (Format, error) {
	switch suffix := Format(strings.ToLower(path.Ext(name))); suffix {
	case Gzip, Bzip2, Zstd, Deflate, Snappy, LZ4:
		return suffix, nil
	case ".xz", ".zip", ".xlsx", ".parquet", ".orc":
		return Plain, fmt.Errorf("%s files are not supported; use text, plain or compressed as .gz or .zst", suffix)
	}
	return Plain, nil
}
