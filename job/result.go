package job

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job/storage"
)

// errLimitReached stops the engine when no more rows are wanted.
var errLimitReached = errors.New("the row limit is reached")

// A result takes the formatted rows in order, stops them at the limit, and
// gets each to its part.
type result struct {
	job       Job
	input     *Input
	hashParts int // 0 if rows are not partitioned by hash
	limit     int64

	parts *partWriter
	spool *partSpool // nil if rows go straight to their parts
	rows  int64
	bytes int64
}

// spoolsParts says whether rows must wait on disk for their parts, which are
// written one at a time: they come mixed, or their number is not yet known.
func (j Job) spoolsParts() bool {
	return j.Partitions > 1 && (j.Partitioner == Hash || j.Reduce != nil)
}

func newResult(j Job, in *Input) *result {
	r := &result{job: j, input: in, limit: math.MaxInt64}
	if j.Limit != nil {
		r.limit = *j.Limit
	}
	if j.Partitioner == Hash {
		r.hashParts = j.Partitions
	}
	return r
}

// create starts the output before any work is done, to fail early if it must.
func (r *result) create(ctx context.Context, leastSize int64) error {
	j, b := r.job, r.input.budget
	opts := storage.WriteOptions{Memory: b.output, Workers: b.workers, Size: leastSize}
	var out output
	switch {
	case j.OutputDir != "":
		dir, err := j.Storage.CreateDir(ctx, j.OutputDir, j.Overwrite, opts)
		if err != nil {
			return err
		}
		out = dir
	case j.Output != "" && j.Output != "-":
		file, err := j.Storage.Create(ctx, j.Output, opts)
		if err != nil {
			return err
		}
		out = onePart{file}
	case j.Stdout != nil:
		out = onePart{storage.Stream(ctx, j.Stdout)}
	default:
		out = onePart{storage.Stream(ctx, os.Stdout)}
	}
	r.parts = &partWriter{output: out, count: max(j.Partitions, 1), header: r.header, total: r.totalRows}
	if !j.spoolsParts() {
		return nil
	}
	var err error
	r.spool, err = newPartSpool(j, max(r.hashParts, 1), b.parts)
	return err
}

// header returns what goes above the first row. It is known once all is read.
func (r *result) header() []byte {
	header := r.input.Header()
	if !r.job.KeepLine || header == nil {
		return nil
	}
	r.bytes += int64(len(header)) + 1
	return append(bytes.Clone(header), '\n')
}

func (r *result) totalRows() int64 {
	if r.spool != nil {
		return r.rows
	}
	return min(r.input.records.Load(), r.limit)
}

func (r *result) partOf(record engines.Record) int {
	if r.hashParts <= 1 {
		return 0
	}
	return HashPartition(r.job.KeyType, record, r.hashParts)
}

// write takes the next bytes of the output, which need not be whole rows.
func (r *result) write(part int, text []byte) (err error) {
	text, n := firstLines(text, r.limit-r.rows)
	r.rows += n
	r.bytes += int64(len(text))
	if r.spool != nil {
		err = r.spool.write(part, text)
	} else {
		_, err = r.parts.Write(text)
	}
	if err == nil && r.rows == r.limit {
		return errLimitReached
	}
	return err
}

// firstLines returns text through its most-th line end, and the line ends in that.
func firstLines(text []byte, most int64) ([]byte, int64) {
	if n := int64(bytes.Count(text, newline)); n < most {
		return text, n
	}
	end := 0
	for range most {
		end += bytes.IndexByte(text[end:], '\n') + 1
	}
	return text[:end], most
}

// complete writes all that is still to be written, short of publishing it.
func (r *result) complete(ctx context.Context) error {
	if r.spool == nil {
		return r.parts.finish()
	}
	for part := range r.spool.parts {
		var dst io.Writer = r.parts
		if r.hashParts > 1 {
			if err := r.parts.moveTo(part); err != nil {
				return err
			}
			dst = r.parts.current
		}
		if err := r.spool.copyTo(ctx, dst, part); err != nil {
			return err
		}
	}
	spool := r.spool
	r.spool = nil
	return errors.Join(spool.file.Close(), r.parts.finish())
}

func (r *result) commit() error { return r.parts.output.Commit() }

func (r *result) abort() {
	if r.spool != nil {
		_ = r.spool.file.Close() // the job has failed already
	}
	if r.parts != nil {
		r.parts.output.Abort()
	}
}
