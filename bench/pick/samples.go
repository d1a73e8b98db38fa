package pick

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/codec"
	"github.com/onesort/onesort/internal/tempfile"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

// samples writes the first rows of a job's input to files, in which any program
// can read them.
type samples struct {
	job  job.Job
	size engines.Size // of the input
	want int64        // rows to predict for

	dir        string // private; the trials' outputs go there too
	name       string // of the input's first file
	oneFile    bool   // the input is one local file
	compressed bool
	written    map[int64]sample
}

func newSamples(ctx context.Context, j job.Job, want int64) (*samples, error) {
	// A sample may have more than its share of the bad rows.
	if j.BadRows != "" {
		j.MaxBadRows = "100%"
	}
	s := &samples{job: j, written: map[int64]sample{}}
	if err := s.survey(ctx); err != nil {
		return nil, err
	}
	if s.want = cmp.Or(want, s.size.Records); s.want > 0 && s.size.Records == 0 {
		return nil, errors.New("the input has no rows to predict from")
	}
	var err error
	s.dir, err = os.MkdirTemp(cmp.Or(j.Spill.Dir, tempfile.DefaultDir()), "onesort-pick-")
	return s, err
}

func (s *samples) survey(ctx context.Context) error {
	j := s.job
	files, err := j.Storage.Find(ctx, j.Inputs, storage.ListOptions{Stdin: bytes.NewReader(nil)})
	if err != nil {
		return err
	}
	defer files.Close()
	if files.Stored < 0 {
		return j.Errorf("trials read the input many times, so it must be files; for a pipe, use --engine external")
	}
	if s.compressed = files.Compressed; files.Len() > 0 {
		s.name = filepath.Base(files.At(0).Name)
	}
	info, err := os.Stat(j.Inputs[0])
	s.oneFile = len(j.Inputs) == 1 && err == nil && info.Mode().IsRegular()

	input, err := j.Open(ctx)
	if err != nil {
		return err
	}
	defer input.Close()
	s.size, err = input.Size()
	return err
}

func (s *samples) close() error { return os.RemoveAll(s.dir) }

// sizeOf returns the size of an input with so many rows like these.
func (s *samples) sizeOf(rows int64) engines.Size {
	const most = 1 << 56 // far from where an estimate could overflow
	bytes := float64(s.size.Bytes) / float64(max(s.size.Records, 1)) * float64(rows)
	return engines.Size{Records: rows, Bytes: int64(min(bytes, most)), Sample: s.size.Sample}
}

// A sample is an input of a given number of rows.
type sample struct {
	path     string
	decoding time.Duration // that the input needs for these rows, but this file does not
}

// shorten returns j with an input of so many rows, and the time to add to its
// trial. A sample is stored like the input's first file, so that a trial pays
// for the same decoding. For a format that onesort can only read, the sample is
// plain, and the time that it took to make stands for that.
func (s *samples) shorten(ctx context.Context, j job.Job, rows int64) (job.Job, time.Duration, error) {
	j.MaxBadRows = s.job.MaxBadRows
	if rows == s.size.Records {
		return j, 0, nil
	}
	made, ok := s.written[rows]
	if !ok {
		name := strings.TrimSuffix(strings.TrimSuffix(s.name, string(codec.Bzip2)), string(codec.Deflate))
		made.path = filepath.Join(s.dir, fmt.Sprint(rows, "-", name))
		start := time.Now()
		if err := s.write(ctx, made.path, rows); err != nil {
			return j, 0, err
		}
		if name != s.name {
			made.decoding = time.Since(start)
		}
		s.written[rows] = made
	}
	j.Inputs, j.Skip = []string{made.path}, 0 // a sample has no title rows
	return j, made.decoding, nil
}

// write puts the header and so many rows in a file. If the input has fewer, it
// is read again from its start.
func (s *samples) write(ctx context.Context, path string, rows int64) error {
	file, err := storage.Mounts{}.Create(ctx, path, storage.WriteOptions{})
	if err != nil {
		return err
	}
	defer file.Abort()

	// Only the job's own reader knows where a row ends: a quoted field may hold line ends.
	j := s.job
	j.KeepLine, j.Value, j.Columns, j.OutputFormat, j.Output = true, "", nil, "", ""
	j.Map, j.Reduce, j.Rank, j.Notice = nil, nil, false, nil
	errEnough := errors.New("the sample has its rows")
	for left := rows; left > 0; {
		input, err := j.Open(ctx)
		if err != nil {
			return err
		}
		var text []byte
		err = input.Each(ctx, func(_ int, b *engines.Batch) error {
			text = text[:0]
			if header := bytes.TrimRight(input.Header(), "\r\n"); left == rows && b.Len() > 0 && len(header) > 0 {
				text = append(append(text, header...), '\n')
			}
			for i := 0; i < b.Len() && left > 0; i, left = i+1, left-1 {
				text = append(append(text, b.Data[b.Values[i].Start:b.Values[i].End]...), '\n')
			}
			if _, err := file.Write(text); err != nil || left > 0 {
				return err
			}
			return errEnough
		})
		input.Close()
		if err != nil && !errors.Is(err, errEnough) {
			return err
		} else if left == rows {
			return errors.New("the input has no rows to predict from")
		}
	}
	return file.Commit()
}
