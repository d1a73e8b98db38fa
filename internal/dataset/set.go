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
	"strconv"
	"strings"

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
	Plain       Form = "" // one file, with tabs and LF
	CRLF        Form = "crlf"
	Comma       Form = "comma"
	Gzip        Form = "gzip"
	Zstd        Form = "zstd"
	Files       Form = "files"        // a folder of [FileCount] plain files
	SortedFiles Form = "sorted-files" // a folder of 100 such, each in order, as --merge takes them
)

// FileCount is the number of files in the form [Files].
const FileCount = 1000

// forms has each form's suffix, its words in a title, and the feature that
// an outside program needs to read it.
var forms = map[Form]struct{ suffix, title, feature string }{
	Plain:       {".tsv", "", ""},
	CRLF:        {".tsv", "CRLF", "line-ends"},
	Comma:       {".csv", "comma-separated", "separators"},
	Gzip:        {".tsv.gz", "gzip", "compressed"},
	Zstd:        {".tsv.zst", "zstd", "compressed"},
	Files:       {"", "in 1000 files", "folders"},
	SortedFiles: {"", "in 100 sorted files", "folders"},
}

// Forms lists the forms as a flag names them, "plain" first.
func Forms() []Form { return append([]Form{"plain"}, slices.Sorted(maps.Keys(forms))[1:]...) }

// FileName returns the name under which s is stored.
func (s Set) FileName() string {
	return "visits" + strings.Replace(forms[s.Form].suffix, ".tsv", s.shape().Ext(), 1)
}

func (s Set) shape() (shape gen.Shape) {
	if i := slices.IndexFunc(gen.Shapes(), func(shape gen.Shape) bool { return shape.Name == s.Shape }); i >= 0 {
		return gen.Shapes()[i]
	}
	return shape
}

// Title returns f in words.
func (f Form) Title() string { return forms[f].title }

// Features returns what an outside program must declare to read s.
func (s Set) Features() []string {
	features := strings.Fields(forms[s.Form].feature)
	if s.Shape == "floats" {
		features = append(features, "float-counts")
	}
	return features
}

func (s Set) spec() gen.Spec { return gen.Spec{Shape: s.Shape, Rows: s.Rows, Seed: s.Seed} }

// Validate reports what, if anything, is wrong with s.
func (s Set) Validate() error {
	if s.shape().Header != "" && !slices.Contains([]Form{Plain, Gzip, Zstd}, s.Form) {
		return fmt.Errorf("shape %s is a CSV table, which has no form %s", s.Shape, s.Form)
	}
	return s.spec().Validate()
}

// Write stores s at path, as a file or a folder.
func (s Set) Write(ctx context.Context, path string) error {
	if s.Form == Files || s.Form == SortedFiles {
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
	files := int64(FileCount)
	if s.Form == SortedFiles {
		files = 100
	}
	for i := range files {
		part := s.spec()
		part.From = s.Rows * i / files
		part.Rows = s.Rows*(i+1)/files - part.From
		rows, err := part.Bytes()
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if s.Form == SortedFiles {
			rows = sortRows(rows)
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%04d.tsv", i)), rows, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// sortRows orders generated rows by their number, with none of the engines' code.
func sortRows(text []byte) []byte {
	type row struct {
		key  int64
		line []byte
	}
	var rows []row
	for line := range bytes.Lines(text) {
		number := strings.TrimSuffix(string(line[bytes.LastIndexByte(line, '\t')+1:len(line)-1]), ".0")
		key, _ := strconv.ParseInt(number, 10, 64) // gen wrote it
		rows = append(rows, row{key, line})
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.key, b.key) })
	sorted := make([]byte, 0, len(text))
	for _, r := range rows {
		sorted = append(sorted, r.line...)
	}
	return sorted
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
