// Package dataset keeps generated data sets on disk, in the forms that people
// save them in, and knows files by their fingerprints.
package dataset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/onesort/onesort/gen"
)

// DefaultSeed is the seed of a data set that names none.
const DefaultSeed = 1

// A Set is a generated data set in one form.
type Set struct {
	Shape string
	Rows  int64
	Seed  uint64
	Form  Form
}

// A Form is a way to store a data set.
type Form string

const (
	Plain Form = "" // one file, with tabs and LF
	CRLF  Form = "crlf"
	Comma Form = "comma"
	Gzip  Form = "gzip"
	Zstd  Form = "zstd"
	Files Form = "files" // a folder of [FileCount] plain files
)

// FileCount is the number of files in the form [Files].
const FileCount = 1000

// forms has each form's file name, its words in a title, and the feature that
// an outside program needs to read it.
var forms = map[Form]struct{ file, title, feature string }{
	Plain: {"visits.tsv", "", ""},
	CRLF:  {"visits.tsv", "CRLF", "line-ends"},
	Comma: {"visits.csv", "comma-separated", "separators"},
	Gzip:  {"visits.tsv.gz", "gzip", "compressed"},
	Zstd:  {"visits.tsv.zst", "zstd", "compressed"},
	Files: {"visits", "in 1000 files", "folders"},
}

// Forms lists the forms as a flag names them, "plain" first.
func Forms() []Form { return append([]Form{"plain"}, slices.Sorted(maps.Keys(forms))[1:]...) }

// FileName returns the name under which a set in form f is stored.
func (f Form) FileName() string { return forms[f].file }

// Title returns f in words.
func (f Form) Title() string { return forms[f].title }

// Feature returns what an outside program must declare to read f, or "".
func (f Form) Feature() string { return forms[f].feature }

func (s Set) spec() gen.Spec { return gen.Spec{Shape: s.Shape, Rows: s.Rows, Seed: s.Seed} }

// Validate reports what, if anything, is wrong with s.
func (s Set) Validate() error { return s.spec().Validate() }

// Write stores s at path, as a file or a folder.
func (s Set) Write(ctx context.Context, path string) error {
	if s.Form == Files {
		return s.writeFolder(ctx, path)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(s.encode(ctx, file), file.Close())
}

func (s Set) encode(ctx context.Context, w io.Writer) error {
	switch s.Form {
	case Plain:
		return s.spec().Write(ctx, w)
	case CRLF:
		return s.spec().Write(ctx, replacer{w, '\n', "\r\n"})
	case Comma:
		return s.spec().Write(ctx, replacer{w, '\t', ","})
	case Gzip:
		packer := gzip.NewWriter(w)
		return errors.Join(s.spec().Write(ctx, packer), packer.Close())
	case Zstd:
		packer, err := zstd.NewWriter(w)
		if err != nil {
			return err
		}
		return errors.Join(s.spec().Write(ctx, packer), packer.Close())
	}
	return fmt.Errorf("unknown form %q", s.Form)
}

func (s Set) writeFolder(ctx context.Context, dir string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	for i := range int64(FileCount) {
		part := s.spec()
		part.From = s.Rows * i / FileCount
		part.Rows = s.Rows*(i+1)/FileCount - part.From
		rows, err := part.Bytes()
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%04d.tsv", i)), rows, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// A replacer writes to w with every byte old replaced.
type replacer struct {
	w   io.Writer
	old byte
	new string
}

func (r replacer) Write(p []byte) (int, error) {
	if _, err := r.w.Write(bytes.ReplaceAll(p, []byte{r.old}, []byte(r.new))); err != nil {
		return 0, err
	}
	return len(p), nil
}
