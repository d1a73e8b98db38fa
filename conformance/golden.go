package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dgryski/go-farm"

	"github.com/onesort/onesort/conformance/internal/reference"
	"github.com/onesort/onesort/job"
)

// A golden is the output that a case demands. It is one file, unless the job
// partitions by hash: range parts may be cut anywhere, so they are joined.

func (c *jobCase) hashed() bool { return c.job.OutputDir != "" && c.job.Partitioner == job.Hash }

// recorded reports whether Hadoop's recording is the golden.
func (c *jobCase) recorded() bool { return c.hadoop != nil && c.differs == "" }

func partName(part int) string { return fmt.Sprintf("part-r-%05d", part) }

// golden returns the golden as it is written down, or else as the reference
// gives it.
func (c *jobCase) golden() ([]file, error) {
	switch {
	case c.recorded():
		return c.hadoop, nil
	case c.want != nil:
		return c.want, nil
	}
	return c.referenceOutput()
}

func (c *jobCase) referenceOutput() ([]file, error) {
	parts, err := c.referenceParts(c.job)
	files := make([]file, len(parts))
	for i, rows := range parts {
		if files[i].data = joinRows(rows); c.hashed() {
			files[i].name = partName(i)
		}
	}
	return files, err
}

type row = reference.Row

// referenceParts returns the rows of each file of j's golden. The header is the first.
func (c *jobCase) referenceParts(j job.Job) ([][]row, error) {
	table, err := c.table()
	if err != nil {
		return nil, err
	}
	if c.clean != nil {
		j.Key, j.Keys, j.Value = "", nil, ""
	}
	header, rows, err := reference.Output(table, j)
	if err != nil {
		return nil, fmt.Errorf("the reference cannot read the input, so give the case a form line or a clean section: %w", err)
	}
	parts := make([][]row, 1)
	if c.hashed() {
		parts = make([][]row, max(j.Partitions, 1))
	}
	if header += c.heading; header != "" {
		parts[0] = []row{{Text: header, Key: "\theader"}}
	}
	for _, r := range rows {
		parts[r.Part%len(parts)] = append(parts[r.Part%len(parts)], r)
	}
	return parts, nil
}

// table returns what the case's inputs mean.
func (c *jobCase) table() (table reference.Table, err error) {
	if c.byHand {
		return table, errors.New(`a case of the form "other" needs a want section`)
	}
	if c.clean == nil {
		var texts []string
		for _, f := range c.files {
			texts = append(texts, f.data)
		}
		return c.form.Read(texts...)
	}
	for line := range strings.Lines(*c.clean) {
		tab := max(strings.LastIndexByte(line, '\t'), 0)
		table.Records = append(table.Records, reference.Record{Text: line[:tab], Fields: []string{line[:tab], strings.TrimSuffix(line[tab+1:], "\n")}})
	}
	return table, nil
}

// inOrder sorts one generated input of a merge.
func (c *jobCase) inOrder(text string) (string, error) {
	j := c.job
	j.KeepLine, j.Reduce, j.Limit, j.Columns = true, nil, nil, nil
	table, err := c.form.Read(text)
	if err != nil {
		return "", err
	}
	header, rows, err := reference.Output(table, j)
	return header + joinRows(rows), err
}

// judge returns what compares this case's outputs with its golden.
func (c *jobCase) judge(golden []file) judge {
	want, err := c.referenceParts(c.job)
	if err != nil || !slices.EqualFunc(want, golden, func(rows []row, f file) bool { return joinRows(rows) == f.data }) {
		// Only the golden tells the keys, and only if they start its rows.
		want = nil
		for _, f := range golden {
			want = append(want, keyedBefore(cmp.Or(c.job.OutputSeparator, "\t"), lines(f.data)))
		}
		return judge{want, slices.Concat(want...)}
	}
	everything := c.job
	if everything.Limit = nil; everything.Reduce == job.Unique {
		everything.Reduce = nil
	}
	candidates, _ := c.referenceParts(everything) // it has just read the same input
	return judge{want, slices.Concat(candidates...)}
}

// fingerprint pins files by their sizes and contents.
func fingerprint(files []file) string {
	var sum uint64
	for _, f := range files {
		sum = farm.Fingerprint64(fmt.Appendf(nil, "%016x %016x", sum, farm.Fingerprint64([]byte(f.data))))
	}
	return fmt.Sprintf("%016x", sum)
}

func joinRows(rows []row) string {
	var b strings.Builder
	for _, r := range rows {
		b.WriteString(r.Text)
	}
	return b.String()
}

func joinFiles(files []file) string {
	texts := make([]string, len(files))
	for i, f := range files {
		texts[i] = f.data
	}
	return strings.Join(texts, "")
}
