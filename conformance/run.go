package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/onesort/onesort/internal/audit"
)

// A runner runs cases on one target. Its errors are the suite's own troubles,
// such as a full disk; the target's are faults.
type runner struct {
	Target
	dir     string
	timeout time.Duration
	keep    string // where the inputs of failures stay; "" for the temporary folder
}

func (r runner) contract(ctx context.Context, c contractCase) (*Fault, error) {
	dir, err := os.MkdirTemp(r.dir, "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	return watch(ctx, r.timeout, func(ctx context.Context) *Fault {
		return each(setups(r.Engine, dir), func(s setup) *Fault { return c.run(ctx, s) })
	}), nil
}

// job runs a case whose input has been generated.
func (r runner) job(ctx context.Context, c *jobCase) (*Fault, error) {
	if c.flagErr != nil {
		return r.checkMessage(c.flagErr, c.fails), nil
	}
	root, err := os.MkdirTemp(r.dir, "")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	dir, temp := filepath.Join(root, "job"), filepath.Join(root, "temp")
	if err := errors.Join(writeFiles(dir, c.files), os.Mkdir(temp, 0o700)); err != nil {
		return nil, err
	}

	var failed atomic.Bool
	fault := watch(ctx, r.timeout, func(ctx context.Context) *Fault {
		err := r.runIn(ctx, c, dir, temp)
		switch failed.Store(err != nil); {
		case err == nil && c.fails != nil:
			return faultf(Accepted, "the job succeeded, but must fail")
		case err == nil:
			return nil
		case r.crashed(err):
			return faultf(Crashed, "%v", err)
		case errors.Is(err, audit.ErrEngine):
			return cmp.Or(r.diagnose(ctx, c, dir, temp), faultf(Refused, "%v", err))
		case c.fails == nil && c.mayFail == nil:
			return faultf(Refused, "%v", err)
		}
		return r.checkMessage(err, slices.Concat(c.fails, c.mayFail))
	})
	if fault == nil && r.Engine != nil {
		fault = leftovers(temp)
	}
	if fault != nil {
		// Reports must not differ by where the case happened to run.
		fault.Detail = strings.NewReplacer(dir+string(filepath.Separator), "", temp, "$TMPDIR").Replace(fault.Detail)
		return fault, nil
	}

	after, err := readFiles(dir)
	switch {
	case err != nil:
		return nil, err
	case failed.Load():
		return c.untouched(after), nil
	}
	if fault, err = c.verify(after); fault == nil || fault.Property == TieOrder && r.anyTies() {
		fault = c.verifyBadRows(after, dir)
	}
	return fault, err
}

// badRowEntry matches the start of an entry, "FILE:LINE: cause<TAB>".
var badRowEntry = regexp.MustCompile(`(?m)^([^\t\n]*?:\d+): [^\t\n]*\t`)

func (c *jobCase) verifyBadRows(after []file, dir string) *Fault {
	if c.job.BadRows == "" {
		return nil
	}
	text, _ := content(after, c.job.BadRows) // with no bad rows, the file need not exist
	got := badRowEntry.ReplaceAllString(strings.ReplaceAll(text, dir+string(filepath.Separator), ""), "$1\t")
	if got != c.badRows {
		return faultf(BadRows, "without its causes, %s holds %q, want %q", c.job.BadRows, got, c.badRows)
	}
	return nil
}

func content(files []file, name string) (string, bool) {
	if i := slices.IndexFunc(files, func(f file) bool { return f.name == name }); i >= 0 {
		return files[i].data, true
	}
	return "", false
}

func (r runner) runIn(ctx context.Context, c *jobCase, dir, temp string) error {
	j := c.jobIn(dir, temp)
	if !c.piped() {
		return r.run(ctx, j)
	}
	var stdout strings.Builder
	j.Inputs, j.Stdin = nil, strings.NewReader(joinFiles(c.files))
	j.Output, j.Stdout = "", &stdout
	j.Memory = 0 // a pipe cannot be read again after a refusal
	if err := r.run(ctx, j); err != nil {
		return err
	}
	return writeFiles(dir, []file{{c.job.Output, stdout.String()}})
}

// untouched demands that a failed job has changed nothing in its folder.
func (c *jobCase) untouched(after []file) *Fault {
	for _, f := range c.files {
		if !slices.Contains(after, f) {
			return faultf(Leftovers, "the job failed, yet changed or removed %s", f.name)
		}
	}
	for _, f := range after {
		was := func(old file) bool {
			return old.name == f.name || strings.HasSuffix(f.name, "/") && strings.HasPrefix(old.name, f.name)
		}
		if f.name != c.job.BadRows && !slices.ContainsFunc(c.files, was) {
			return faultf(Leftovers, "the job failed, yet left %s behind", f.name)
		}
	}
	return nil
}

// verify compares what a job has left in its folder with the golden.
func (c *jobCase) verify(after []file) (*Fault, error) {
	got, fault := c.output(after)
	if fault != nil {
		return fault, nil
	}
	if c.job.OutputDir != "" && !c.hashed() {
		fault = c.balance(got)
		got = []file{{"", joinFiles(got)}}
	}
	if c.fingerprint == fingerprint(got) {
		return fault, nil
	}
	want, err := c.golden()
	if err != nil {
		return nil, err
	}
	if len(want) != len(got) {
		return nil, fmt.Errorf("the golden has %s, but the job writes %d", count(len(want), "file"), len(got))
	}
	if slices.EqualFunc(want, got, func(a, b file) bool { return a.data == b.data }) {
		return fault, nil
	}
	// Tie order may be forgiven, so it must not hide uneven parts.
	if wrong := c.judge(want).files(got); fault == nil || wrong.Property != TieOrder {
		fault = wrong
	}
	return fault, nil
}

// output picks the job's output from the files in its folder.
func (c *jobCase) output(after []file) ([]file, *Fault) {
	if c.job.OutputDir == "" {
		data, ok := content(after, c.job.Output)
		if !ok {
			return nil, faultf(LostRows, "the job succeeded, but wrote no output file")
		}
		text, err := decompress(compressionOf(c.job.Output), data)
		if err != nil {
			return nil, faultf(ChangedRows, "the output is not in the %s format: %v", compressionOf(c.job.Output), err)
		}
		return []file{{"", string(text)}}, nil
	}
	var files []file
	var got []string
	for _, f := range after {
		// Hadoop keeps hidden checksum files beside its parts.
		if name, ok := strings.CutPrefix(f.name, c.job.OutputDir+"/"); ok && name != "" && name[0] != '.' {
			files, got = append(files, file{name, f.data}), append(got, name)
		}
	}
	want := []string{"_SUCCESS"}
	for part := range max(c.job.Partitions, 1) {
		want = append(want, partName(part))
	}
	if !slices.Equal(got, want) {
		return nil, faultf(Partition, "the output folder holds %v, not _SUCCESS and %s from %s on", got, count(len(want)-1, "part"), want[1])
	}
	return files[1:], nil
}

// balance demands that no range part has over a tenth more rows than its share.
func (c *jobCase) balance(parts []file) *Fault {
	sizes, total := make([]int, len(parts)), 0
	var j judge
	if c.form.Comma != 0 { // a row may have several lines
		golden, _ := c.golden() // verify reports the error
		j = c.judge(golden)
	}
	for i, part := range parts {
		sizes[i] = len(j.cut(part.data))
		if i == 0 && c.form.Header {
			sizes[i]--
		}
		total += sizes[i]
	}
	share := total/len(parts) + 1
	if i := slices.IndexFunc(sizes, func(rows int) bool { return rows > share+share/10 }); i >= 0 {
		return faultf(Partition, "%s has %d rows, where an even share is %d", parts[i].name, sizes[i], share)
	}
	return nil
}
