package input

import (
	"cmp"
	"errors"
	"io"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/internal/scan"
)

// A Stretch is where a sampled batch comes from.
type Stretch struct {
	File   int
	Offset int64   // in the file's text
	Scale  float64 // how many records of the input each of the batch's stands for
}

// ErrStream says that an input can be read only once, and so cannot be sampled.
var ErrStream = errors.New("the size of a stream cannot be known before it is read")

// Sample lends f the records that start in evenly spaced stretches of the
// input, in input order. There are so many stretches of the given size, or
// more where files end; together they are all of a small input. A file that
// cannot be read in the middle gives its share from its top.
//
// Sample passes over bad rows, and leaves the source unread. It must not run
// at the same time as Each.
func (s *Source) Sample(stretches, size int, f func(Stretch, *engines.Batch) error) error {
	var total int64
	for i := range s.count {
		if s.file(i).Size < 0 {
			return ErrStream
		}
		total += s.file(i).Size
	}
	if err := s.Start(); err != nil {
		return err
	}
	step := max(total/int64(stretches), int64(size))
	sa := sampler{Source: s, lend: f, scale: float64(step) / float64(size)}
	defer func() { mem.Release(sa.batch.Data) }()

	var start int64 // of file i, among the bytes of all files
	for i := range s.count {
		end := start + s.file(i).Size
		var ranges [][2]int64
		for at := start / step * step; at < end; at += step {
			if from, to := max(at, start), min(at+int64(size), end); from < to {
				ranges = append(ranges, [2]int64{from - start, to - start})
			}
		}
		if start = end; len(ranges) > 0 {
			if err := sa.sampleFile(i, ranges); err != nil {
				return err
			}
		}
	}
	return nil
}

// MostRows returns a number that the input's rows cannot exceed, for which it
// reads all files once more. It fails unless they are plain files.
func (s *Source) MostRows() (int64, error) {
	var lines int64
	buffer := make([]byte, 64<<10)
	for i := range s.count {
		s.mu.Lock()
		f := s.file(i)
		s.mu.Unlock()
		if f.Size < 0 {
			return 0, ErrStream
		}
		r, err := f.Open(s.ctx)
		if err != nil {
			return 0, err
		}
		for section := r.Section(); err == nil && section != nil; {
			var n int
			n, err = section.Read(buffer)
			lines += int64(scan.CountLines(buffer[:n]))
		}
		if lines++; r.Close() != nil || !errors.Is(err, io.EOF) { // the last line may have no end
			return 0, cmp.Or(err, errors.ErrUnsupported)
		}
	}
	return lines, nil
}

type sampler struct {
	*Source
	lend  func(Stretch, *engines.Batch) error
	scale float64
	batch engines.Batch
}

func (s *sampler) sampleFile(i int, ranges [][2]int64) error {
	f, err := s.open(i)
	if err != nil {
		return err
	}
	defer f.reader.Close()
	if f.form.Empty() {
		return nil
	}
	if f.section == nil {
		var share int64
		for _, r := range ranges {
			share += r[1] - r[0]
		}
		return s.sampleTop(f, share)
	}
	for _, r := range ranges {
		from, to, err := f.linesIn(r[0], r[1], s.config.LongestRow)
		if err == nil {
			err = f.readAt(s.room(int(to-from)), from)
		}
		if err == nil {
			err = s.parse(f, Stretch{i, from, s.scale})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sampleTop takes so many bytes of a compressed file's text, as if they were
// stored, and then reads on to learn how well it is compressed.
func (s *sampler) sampleTop(f *file, share int64) error {
	const mostText = 1 << 20
	text := s.room(int(min(max(share, 4<<10), mostText)))
	n, err := f.read(text)
	if err != nil {
		return err
	}
	if !f.drained() {
		n = f.form.WholeRows(text)
	}
	s.batch.Data = s.batch.Data[:scan.LookBehind+n]

	// Decoders read ahead, which blurs the ratio of a shorter stretch.
	for enough := max(4*share, 256<<10); !f.eof && f.reader.Stored() < enough && f.offset < 16*enough; {
		read, err := io.CopyN(io.Discard, f.reader, 64<<10)
		f.offset += read
		if f.eof = errors.Is(err, io.EOF); err != nil && !f.eof {
			return err
		}
	}
	stored := f.Size
	if !f.eof {
		stored = f.reader.Stored()
	}
	ratio := float64(f.offset-f.form.Start) / float64(max(stored, 1))
	return s.parse(f, Stretch{f.index, f.form.Start, s.scale * float64(share) * ratio / float64(max(n, 1))})
}

// room empties the batch, and returns the place for n bytes of text in it.
func (s *sampler) room(n int) []byte {
	s.batch.Reset(s.config.KeyType())
	s.batch.Data = mem.Resize(s.batch.Data, scan.LookBehind+2*n+2*scan.Slack)[:scan.LookBehind+n] // with room for copied fields
	return s.batch.Data[scan.LookBehind:]
}

// parse lends the records in the batch's text. If that starts within a quoted
// field, a few rows are lost before the parser is in step again.
func (s *sampler) parse(f *file, at Stretch) error {
	parser := s.parser()
	defer s.parsers.Put(parser)
	parser.Parse(f.form, f.builder, &s.batch, scan.LookBehind, len(s.batch.Data), func(rows.BadRow) bool { return true })
	return s.lend(at, &s.batch)
}
