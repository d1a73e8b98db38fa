//go:build ignore

package hadoop

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/input"
	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

const longestRow = 16 << 20

// A plan is what the launcher tells every task, as JSON. The same program reads
// it that wrote it, and it is gone with the job.
type plan struct {
	Order     engines.Order
	Parts     int
	Hash      bool
	Reduce    string // a key of reducers
	KeepLine  bool
	Separator []byte // of the output
	Header    []byte // to write above the first part, or nil
	Files     []file // those with any text, in input order
	Faults    string // URL of the folder for faults
}

type file struct {
	Path string // without scheme and host, which Hadoop may spell differently
	Form *rows.Form
	Top  []byte // see top

	input storage.Input
}

var reducers = map[string]*job.Reducer{"all": nil, "count": job.Count, "sum": job.Sum, "unique": job.Unique}

func reducerName(r *job.Reducer) (string, bool) {
	for name, builtIn := range reducers {
		if r == builtIn {
			return name, true
		}
	}
	return "", false
}

func newPlan(ctx context.Context, j job.Job, inputs []storage.Input) (*plan, error) {
	p := &plan{
		Order:     engines.Order{KeyType: j.KeyType, Reverse: j.Reverse},
		Parts:     max(j.Partitions, 1),
		Hash:      j.Partitioner == job.Hash,
		KeepLine:  j.KeepLine,
		Separator: []byte(j.OutputSeparator),
	}
	p.Reduce, _ = reducerName(j.Reduce)
	forms, err := input.Forms(ctx, inputs, input.Config{Rows: j.RowOptions(), LongestRow: longestRow, Notice: j.Notice})
	if err != nil {
		return nil, err
	}

	taken := map[string]bool{}
	for i, form := range forms {
		head, err := readHead(ctx, inputs[i])
		if err != nil {
			return nil, err
		}
		if len(head) == 0 {
			continue
		}
		f := file{Form: form, Top: top(head), input: inputs[i]}
		_, f.Path, _ = splitURL(form.Name)
		if base := path.Base(f.Path); strings.HasPrefix(base, "_") || strings.HasPrefix(base, ".") {
			return nil, fmt.Errorf("%s: Hadoop reads no file whose name starts with _ or a dot", form.Name)
		}
		if taken[f.Path] {
			return nil, fmt.Errorf("%s: --cluster cannot read one path twice", form.Name)
		}
		taken[f.Path] = true
		p.Files = append(p.Files, f)
		if j.KeepLine && p.Header == nil {
			p.Header = form.Header
		}
	}
	return p, nil
}

func readHead(ctx context.Context, in storage.Input) ([]byte, error) {
	r, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if !in.Compressed && r.Section() == nil {
		return nil, fmt.Errorf("%s: Hadoop cannot cut UTF-16 into lines; save it as UTF-8, or leave out --cluster", in.Name)
	}
	return io.ReadAll(io.LimitReader(r, topSize))
}

const topSize = 64

// top returns the start of text's first line. If a mapper sees the same as the
// launcher did, Hadoop has decoded the file as we do.
func top(text []byte) []byte {
	text = text[:min(len(text), topSize)]
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

// appendGroup appends the start of r's shuffle key, which all records of its key share.
func (p *plan) appendGroup(dst []byte, r engines.Record) []byte {
	part := 0
	if p.Hash {
		part = job.HashPartition(p.Order.KeyType, r, p.Parts)
	}
	return appendKey(appendNumber(dst, int64(part)), p.Order, r)
}

// checkSizes fails if a file has changed size since it was listed, which a
// reader reports when it is closed.
func (p *plan) checkSizes(ctx context.Context) error {
	for _, f := range p.Files {
		r, err := f.input.Open(ctx)
		if err != nil {
			return err
		}
		if err := r.Close(); err != nil {
			return err
		}
	}
	return nil
}

// storedBytes returns the size of all files.
func (p *plan) storedBytes() (n int64) {
	for _, f := range p.Files {
		n += f.input.Size
	}
	return n
}
