package check

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

// An outputReader reads the output's parts one after another.
//
// A listing is in byte order, where part-r-100000 comes before part-r-10001, and
// may be too long to sort in memory. So it is gone through once for each length
// of number that it has.
type outputReader struct {
	ctx     context.Context
	parts   *storage.Listing
	memory  int64 // for decompressing
	lengths []int // of the numbers of this part and later ones, rising

	part, listed int // the current part's place in the output, and in the listing
	file         *storage.Reader
	text         *bufio.Reader
	place        place // of the next line
}

// openOutput lists the output afresh, so that a pipe is read from its start, and
// passes over the header.
func (c *checker) openOutput(ctx context.Context, header []byte) (*outputReader, error) {
	c.freeMemory()
	parts, err := find(ctx, c.pipes.rewound(c.job), c.output)
	if err != nil {
		return nil, fmt.Errorf("output: %w", err)
	}
	if want := c.job.Partitions; parts.Len() == 0 || want > 0 && parts.Len() != want {
		defer parts.Close()
		return nil, place{file: c.output}.faultf(Partition, "want %d part files, but it has %d", max(want, 1), parts.Len())
	}
	lengths := map[int]bool{}
	for i := range parts.Len() {
		lengths[partDigits(parts.At(i).Name)] = true
	}
	r := &outputReader{
		ctx: ctx, parts: parts, memory: storage.ReaderMemory + c.memory/8, lengths: slices.Sorted(maps.Keys(lengths)),
		part: -1, listed: -1, text: bufio.NewReaderSize(nil, blockSize),
	}
	if err := r.openNext(); err != nil {
		parts.Close()
		return nil, err
	}
	if err := r.readHeader(header); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func find(ctx context.Context, j job.Job, name string) (*storage.Listing, error) {
	return j.Storage.Find(ctx, []string{name}, storage.ListOptions{Stdin: j.Stdin, TempDir: j.Spill.Dir})
}

// outputFile returns the output's name if it is a file, and "" if it is a folder.
func outputFile(ctx context.Context, j job.Job, output string) (string, error) {
	parts, err := find(ctx, j, output)
	if err != nil {
		return "", err
	}
	defer parts.Close()
	if parts.Len() != 1 || filepath.Base(parts.At(0).Name) != filepath.Base(output) {
		return "", nil
	}
	return output, nil
}

// partDigits returns the length of the number in a name such as "out/part-r-00001.gz".
func partDigits(name string) int {
	_, number, _ := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], "part-")
	number = strings.TrimPrefix(number, "r-")
	return len(number) - len(strings.TrimLeft(number, "0123456789"))
}

// openNext opens the next part, which must exist.
func (r *outputReader) openNext() error {
	var part storage.Input
	for found := false; !found; found = partDigits(part.Name) == r.lengths[0] {
		if r.listed++; r.listed == r.parts.Len() {
			if r.listed, r.lengths = 0, r.lengths[1:]; len(r.lengths) == 0 {
				return errors.New("the list of the output's parts could not be read again")
			}
		}
		part = r.parts.At(r.listed)
	}
	part.Memory, part.Verbatim = r.memory, true
	file, err := part.Open(r.ctx)
	if err != nil {
		return err
	}
	r.part, r.file, r.place = r.part+1, file, place{part.Name, 1}
	r.text.Reset(file)
	return nil
}

func (r *outputReader) close() {
	r.file.Close()
	r.parts.Close()
}

// more reports whether any text is left in the parts up to lastPart, and moves
// to the part that has it.
func (r *outputReader) more(lastPart int) (bool, error) {
	for {
		if _, err := r.text.Peek(1); err != io.EOF { //nolint:errorlint // a wrapped EOF is no clean end
			return err == nil, err
		}
		if r.part >= lastPart {
			return false, nil
		}
		if err := r.file.Close(); err != nil {
			return false, err
		}
		if err := r.openNext(); err != nil {
			return false, err
		}
	}
}

func (r *outputReader) lastPart() int { return r.parts.Len() - 1 }

// readHeader demands that the first part starts with a header, which may be
// nothing, or only a byte-order mark.
func (r *outputReader) readHeader(header []byte) error {
	for want := range slices.Chunk(header, blockSize) {
		got, err := r.text.Peek(len(want))
		if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is no clean end
			return err
		}
		if !bytes.Equal(got, want) {
			return r.place.faultf(Format, "the output does not start with the header %s", message.Show(bytes.TrimSuffix(header, newline)))
		}
		_, _ = r.text.Discard(len(want)) // it is in the buffer
	}
	r.place.line += int64(bytes.Count(header, newline))
	return nil
}

// A line stands for a line of any length, without its line feed.
type line struct {
	place
	start       []byte // enough of it for a message
	fingerprint uint64
	unended     bool
}

func (l line) String() string { return message.Show(l.start) }

// readLine reads a line of the current part. It adds the line and its line feed to hash.
func (r *outputReader) readLine(hash *maphash.Hash) (line, error) {
	const shown = 64
	l := line{place: r.place}
	r.place.line++
	for {
		piece, err := r.text.ReadSlice('\n')
		hash.Write(piece)
		if l.start == nil {
			l.start = bytes.Clone(bytes.TrimSuffix(piece[:min(len(piece), shown)], newline))
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is no clean end
			l.unended, err = true, nil
		}
		l.fingerprint = hash.Sum64()
		return l, err
	}
}

// skipLine passes over the next line of the current part if it is want, and
// is already in the buffer. It reports whether it did.
func (r *outputReader) skipLine(want []byte) bool {
	if r.text.Buffered() <= len(want) {
		return false // reading more could meet an error, which readLine will report
	}
	got, _ := r.text.Peek(len(want) + 1)
	if got[len(want)] != '\n' || !bytes.Equal(got[:len(want)], want) {
		return false
	}
	_, _ = r.text.Discard(len(got)) // it is in the buffer
	r.place.line++
	return true
}

// readBlock appends to dst the current part's next whole lines, up to blockSize.
// It appends nothing if the next line is longer than that, or has no line end.
func (r *outputReader) readBlock(dst []byte) ([]byte, error) {
	text, err := r.text.Peek(blockSize)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is no clean end
		return nil, err
	}
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	r.place.line += int64(bytes.Count(text, newline))
	dst = append(dst, text...)
	_, err = r.text.Discard(len(text))
	return dst, err
}

var newline = []byte{'\n'}
