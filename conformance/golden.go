package conformance

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dgryski/go-farm"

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
	rows, err := c.reference(c.job)
	if err != nil {
		return nil, err
	}
	if !c.hashed() {
		return []file{{"", c.heading + joinRows(rows)}}, nil
	}
	parts := make([][]row, max(c.job.Partitions, 1))
	for _, r := range rows {
		part := referencePart(r.key, c.job)
		parts[part] = append(parts[part], r)
	}
	files := make([]file, len(parts))
	for i, part := range parts {
		files[i] = file{partName(i), joinRows(part)}
	}
	files[0].data = c.heading + files[0].data
	return files, nil
}

func (c *jobCase) reference(j job.Job) ([]row, error) {
	pairs, err := c.pairs()
	if err != nil {
		return nil, err
	}
	return referenceRows(pairs, j)
}

// judge returns what compares this case's outputs.
func (c *jobCase) judge() (judge, error) {
	j := judge{key: keyBefore(cmp.Or(c.job.OutputSeparator, "\t"))}
	if c.job.Limit == nil && c.job.Reduce != job.Unique && !c.job.KeepLine {
		return j, nil
	}
	everything := c.job
	everything.Limit = nil
	if everything.Reduce == job.Unique {
		everything.Reduce = nil
	}
	rows, err := c.reference(everything)
	j.candidates = lines(c.heading + joinRows(rows))
	if c.job.KeepLine {
		keys := map[string]string{c.heading: "\theading"}
		for _, r := range rows {
			keys[r.text] = r.key
		}
		j.key = func(line string) string { return keys[line] }
	}
	return j, err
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
		b.WriteString(r.text)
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
