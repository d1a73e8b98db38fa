package codec

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
)

// HeadSize is enough of a file to tell its format.
const HeadSize = 512

// A signature is how the files of one format start. A start that could be the
// first id of a table, as in ORCHID, needs further proof.
type signature struct {
	prefix   string
	proof    func(head []byte) bool // nil if the prefix is proof enough
	name     string
	advice   string
	suffixes string // of the formats that decode it, if any
}

const (
	decompress = "decompress it first"
	unpack     = "unpack it first"
	export     = "export its rows as text"
	saveAsUTF8 = "save it as UTF-8"
	notATable  = "only text can be sorted"
)

var signatures = []signature{
	{"\x1f\x8b\x08", nil, "gzip data", decompress, ".gz"},
	{"\x28\xb5\x2f\xfd", nil, "zstd data", decompress, ".zst"},
	{"\x50\x2a\x4d\x18", nil, "zstd data", decompress, ".zst"}, // a skippable frame, as pzstd writes
	{"BZh", isBzip2, "bzip2 data", decompress, ".bz2"},
	{"x", isZlib, "zlib data", decompress, ".deflate"},
	{"\x04\x22\x4d\x18", nil, "the lz4 command's format, not Hadoop's", decompress, ""},
	{"\xff\x06\x00\x00sNaPpY", nil, "Snappy's stream format, not Hadoop's", decompress, ""},
	{"\x00", isHadoopBlock, "Hadoop's Snappy or LZ4 data", decompress, ".snappy or .lz4"},
	{"\xfd7zXZ\x00", nil, "xz data", decompress, ""},
	{"\x5d\x00\x00", nil, "LZMA data", decompress, ""},
	{"LZIP\x01", hasControlBytes, "lzip data", decompress, ""},
	{"\x89LZO\x00", nil, "LZO data", decompress, ""},
	{"\x1f\x9d", nil, "data from Unix compress", decompress, ""},

	{"PK\x03\x04", nil, "a zip archive or a spreadsheet", "unpack it, or save it as text", ""},
	{"7z\xbc\xaf\x27\x1c", nil, "a 7z archive", unpack, ""},
	{"Rar!\x1a\x07", nil, "a RAR archive", unpack, ""},
	{"", isTar, "a tar archive", unpack, ""},

	{"PAR1\x15", nil, "a Parquet file", export, ""},
	{"ORC", hasControlBytes, "an ORC file", export, ""},
	{"Obj\x01", hasControlBytes, "an Avro file", export, ""},
	{"SEQ\x06", nil, "a Hadoop SequenceFile", export, ""},
	{"RCF\x01", hasControlBytes, "an RCFile", export, ""},
	{"ARROW1\x00\x00", nil, "an Arrow file", export, ""},
	{"\xff\xff\xff\xff", hasControlBytes, "an Arrow stream", export, ""},
	{"SQLite format 3\x00", nil, "an SQLite database", export, ""},
	{"\xd0\xcf\x11\xe0", nil, "an Excel or Word file", export, ""},
	{"\x89HDF\r\n", nil, "an HDF5 file", export, ""},
	{"\x93NUMPY", nil, "a NumPy array", export, ""},
	{"\x80\x04\x95", nil, "a Python pickle", export, ""},
	{"\x80\x05\x95", nil, "a Python pickle", export, ""},

	{"%PDF-", isPDF, "a PDF document", notATable, ""},
	{"\x89PNG\r\n", nil, "a PNG image", notATable, ""},
	{"\xff\xd8\xff", hasControlBytes, "a JPEG image", notATable, ""},
	{"GIF8", hasControlBytes, "a GIF image", notATable, ""},
	{"\x7fELF", nil, "a program", notATable, ""},

	{"\xff\xfe\x00\x00", nil, "UTF-32 text", saveAsUTF8, ""},
	{"\x00\x00\xfe\xff", nil, "UTF-32 text", saveAsUTF8, ""},
	{"", isUnmarkedUTF16, "UTF-16 text without a byte-order mark", saveAsUTF8, ""},
}

// CheckText refuses data whose first HeadSize bytes show that it is not text.
// Sorting it would give nonsense, or a puzzling error.
func CheckText(head []byte) error { return checkFormat(head, Plain) }

// checkFormat refuses data that is in a known format other than f.
func checkFormat(head []byte, f Format) error {
	i := slices.IndexFunc(signatures, func(s signature) bool {
		return bytes.HasPrefix(head, []byte(s.prefix)) && (s.proof == nil || s.proof(head))
	})
	if i < 0 || f != Plain && strings.Contains(signatures[i].suffixes, string(f)) {
		return nil
	}
	s := signatures[i]
	if s.suffixes != "" {
		s.advice += ", or read it from a file whose name ends in " + s.suffixes
	}
	return errors.New("this is " + s.name + "; " + s.advice)
}

// hasControlBytes looks near the start for bytes that no table has as text or
// as separators. Hive separates with 1, 2 and 3.
func hasControlBytes(head []byte) bool {
	return slices.ContainsFunc(head[:min(len(head), 64)], func(b byte) bool {
		return b == 0 || 4 <= b && b <= 8 || 14 <= b && b <= 26
	})
}

// isBzip2 wants the mark of a first block or of the end, then a checksum, and
// then the top of a block's start index, which is never a printable byte.
func isBzip2(head []byte) bool {
	return len(head) >= 14 && string(head[4:10]) == "\x17rE8P\x90" ||
		len(head) > 14 && string(head[4:10]) == "1AY&SY" && head[14]&0x7f <= 6
}

// isZlib decodes the head, as zlib's signature is only a letter and a check byte.
func isZlib(head []byte) bool {
	if len(head) < 2 || binary.BigEndian.Uint16(head)%31 != 0 {
		return false
	}
	r, err := zlib.NewReader(bytes.NewReader(head))
	if err == nil {
		_, err = io.Copy(io.Discard, r)
	}
	return err == nil || errors.Is(err, io.ErrUnexpectedEOF) && len(head) == HeadSize && hasControlBytes(head)
}

// isHadoopBlock knows a format with no signature by its two leading sizes: of a
// block's text, and of its first compressed chunk.
func isHadoopBlock(head []byte) bool {
	if len(head) <= 8 {
		return false
	}
	text, chunk := binary.BigEndian.Uint32(head), binary.BigEndian.Uint32(head[4:])
	return text > 0 && chunk > 0 && chunk <= min(text+text/6+32, 1<<19)
}

func isTar(head []byte) bool {
	const at = 257
	return len(head) == HeadSize && head[at-1] == 0 && bytes.HasPrefix(head[at:], []byte("ustar"))
}

// isPDF wants the comment or the first object that follows the version.
func isPDF(head []byte) bool {
	const version = len("%PDF-1.7")
	rest := strings.TrimLeft(string(head[min(version, len(head)):]), " ")
	return strings.IndexAny(rest, "\r\n") == 0 && strings.Contains(rest, " obj")
}

// isUnmarkedUTF16 knows Latin letters and digits, in which every other byte is zero.
func isUnmarkedUTF16(head []byte) bool {
	const shortest, longest = 8, 32
	for i := 1; i < min(len(head), longest); i++ {
		if (head[i] == 0) == (head[i-1] == 0) {
			return false
		}
	}
	return len(head) >= shortest
}
