package pick

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

const (
	stretches   = 16
	stretchSize = 32 << 10
)

// sampleSize estimates the size of j's input: from all through it if it is one
// large plain file, and otherwise from its first rows.
func sampleSize(ctx context.Context, j job.Job) (engines.Size, error) {
	files, err := j.Storage.List(ctx, j.Inputs, j.Stdin)
	if err != nil {
		return engines.Size{}, err
	}
	if slices.Contains(j.Inputs, "-") || len(j.Inputs) == 0 ||
		slices.ContainsFunc(files, func(f storage.Input) bool { return f.Size < 0 }) {
		return engines.Size{}, errors.New("trials read the input many times, so it must be files; for a pipe, use --engine external")
	}
	j = tolerant(j)
	input, err := j.Open(ctx)
	if err != nil {
		return engines.Size{}, err
	}
	defer input.Close()
	size, err := input.Size()
	if err != nil || len(files) != 1 {
		return size, err
	}
	// A fault among the stretches has no line number. The sort will report it.
	if spread, err := spreadSize(ctx, j, files[0]); err == nil {
		return spread, nil
	}
	return size, nil
}

// tolerant lifts the cap on bad rows, which is for the whole input, not a sample.
func tolerant(j job.Job) job.Job {
	if j.BadRows != "" {
		j.MaxBadRows = "100%"
	}
	return j
}

// spreadSize parses evenly spaced stretches of a file as if they were one input.
func spreadSize(ctx context.Context, j job.Job, file storage.Input) (engines.Size, error) {
	reader, err := file.Open(ctx)
	if err != nil {
		return engines.Size{}, err
	}
	defer reader.Close()
	section := reader.Section()
	if section == nil {
		return engines.Size{}, errors.ErrUnsupported
	}
	text, err := readStretches(section)
	if err != nil {
		return engines.Size{}, err
	}

	j.Inputs, j.Stdin, j.Notice = nil, bytes.NewReader(text), nil
	input, err := j.Open(ctx)
	if err != nil {
		return engines.Size{}, err
	}
	defer input.Close()
	sample := &engines.Batch{KeyType: j.KeyType}
	err = input.Each(ctx, func(_ int, b *engines.Batch) error {
		sample.Append(slices.Collect(b.Records())...)
		return nil
	})
	size := engines.Size{Records: int64(sample.Len()), Bytes: int64(len(sample.Data)), Sample: sample}
	return scaled(size, float64(section.Size())/float64(max(len(text), 1))), err
}

// readStretches returns the whole lines of each stretch, or all of a small file.
// The first stretch is the top of the file, which decides its form.
func readStretches(file *io.SectionReader) ([]byte, error) {
	if file.Size() <= stretches*stretchSize {
		return io.ReadAll(file)
	}
	var text []byte
	stretch := make([]byte, stretchSize)
	for i := range int64(stretches) {
		if _, err := file.ReadAt(stretch, (file.Size()-stretchSize)/(stretches-1)*i); err != nil {
			return nil, err
		}
		first, last := bytes.IndexAny(stretch, "\r\n"), bytes.LastIndexAny(stretch, "\r\n")
		if i == 0 {
			first = -1
		}
		if last-first < stretchSize/2 {
			return nil, errors.New("rows are too long to sample")
		}
		text = append(text, stretch[first+1:last+1]...)
	}
	return text, nil
}

func scaled(size engines.Size, factor float64) engines.Size {
	const most = 1 << 56 // far from where an estimate could overflow
	size.Records = int64(min(float64(size.Records)*factor, most))
	size.Bytes = int64(min(float64(size.Bytes)*factor, most))
	return size
}
