package conformance

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/onesort/onesort/conformance/internal/reference"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

//go:generate go test -run TestGoldens -update

//go:embed cases
var embedded embed.FS

const caseSuffix = ".txtar"

// goOnly marks a case that an outside program's environment cannot describe.
const goOnly peers.Feature = "go"

// A jobCase is one case file: a job, its input, and what must come of it.
// docs/conformance.md describes the format.
type jobCase struct {
	name string // "group/name"
	why  string

	flags   string
	job     job.Job // the flags, with paths relative to the case's folder
	flagErr error   // the failure of a job that is meant to fail at its flags
	needs   []peers.Feature
	recipe  *recipe // makes further input
	files   []file  // written to the case's folder before the run

	// The reference reads the input in this form. For input that it cannot read,
	// a case either says what it means (its rows as value, tab, key, and the
	// header to keep), or has a want that was written by hand.
	form    reference.Form
	byHand  bool
	clean   *string
	heading string

	want        []file
	fingerprint string   // stands in for a long want
	badRows     string   // the rows to set aside, each after "FILE:LINE<TAB>"
	fails       []string // if any, the job must fail and its message hold these
	mayFail     []string // if any, it may fail instead, with these in its message
	counters    []string // what the external engine must count, such as "Spills>=8"

	hadoop      []file // recorded output
	hadoopError string
	differs     string // why the recording is not the golden
}

// A file is an input or an output. A job's single output has no name.
type file struct{ name, data string }

// loadCases reads every GROUP/NAME.txtar of fsys, or the embedded cases if
// fsys is nil.
func loadCases(fsys fs.FS) ([]*jobCase, error) {
	if fsys == nil {
		fsys, _ = fs.Sub(embedded, "cases") // fails only on an invalid name
	}
	names, err := fs.Glob(fsys, "*/*"+caseSuffix)
	if err != nil {
		return nil, err
	}
	var cases []*jobCase
	for _, path := range names {
		text, err := fs.ReadFile(fsys, path)
		if err != nil {
			return nil, err
		}
		c, err := parseCase(strings.TrimSuffix(path, caseSuffix), string(text))
		if err != nil {
			return nil, fmt.Errorf("case %s: %w", path, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func parseCase(name, text string) (*jobCase, error) {
	// A case spells its own CRs as escapes, so these came from an editor.
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	archive := txtar.Parse([]byte(text))
	c := &jobCase{name: name}
	for line := range strings.Lines(string(archive.Comment)) {
		if err := c.parseField(strings.TrimSpace(line)); err != nil {
			return nil, err
		}
	}
	if c.why == "" {
		return nil, errors.New(`no "# ..." line says why the case exists`)
	}
	for _, section := range archive.Files {
		if err := c.parseSection(section); err != nil {
			return nil, fmt.Errorf("%s: %w", section.Name, err)
		}
	}
	if c.job, c.flagErr = job.ParseArgs(strings.Fields(c.flags)); c.flagErr != nil && c.fails == nil {
		return nil, fmt.Errorf("flags: %w", c.flagErr)
	}
	for _, path := range paths(&c.job) {
		if !filepath.IsLocal(*path) {
			return nil, fmt.Errorf("flags: %s is outside the case's folder", *path)
		}
	}
	c.fillDefaults()
	return c, nil
}

func (c *jobCase) fillDefaults() {
	if len(c.job.Inputs) == 0 {
		c.job.Inputs = []string{"input"}
		inFolder := func(f file) bool { return strings.HasPrefix(f.name, "in/") }
		if slices.ContainsFunc(c.files, inFolder) || c.recipe != nil && c.recipe.pieces > 0 {
			c.job.Inputs = []string{"in"}
		}
	}
	if c.job.Output == "" && c.job.OutputDir == "" {
		c.job.Output = "out"
	}
	c.needs = append(c.needs, peers.Needs(c.job)...)
	if c.fails != nil || c.mayFail != nil {
		c.needs = append(c.needs, peers.Errors)
	}
	if compressionOf(c.job.Output) != "" {
		c.needs = append(c.needs, peers.Compressed)
	}
	slices.Sort(c.needs)
	c.needs = slices.Compact(c.needs)
}

// piped reports whether the job reads its input from a pipe, and
// writes its output to another.
func (c *jobCase) piped() bool { return slices.Equal(c.job.Inputs, []string{"-"}) }

func (c *jobCase) parseNeeds(names string) error {
	for name := range strings.FieldsSeq(names) {
		feature := peers.Feature(name)
		if err := feature.UnmarshalText([]byte(name)); err != nil && feature != goOnly {
			return err
		}
		c.needs = append(c.needs, feature)
	}
	return nil
}

func (c *jobCase) parseForm(words string) error {
	commas := map[string]rune{"csv": ',', "semicolons": ';', "quoted-tabs": '\t'}
	for word := range strings.FieldsSeq(words) {
		switch {
		case commas[word] != 0:
			c.form.Comma, c.needs = commas[word], append(c.needs, peers.Separators)
		case word == "header":
			c.form.Header, c.needs = true, append(c.needs, peers.Header)
		case word == "other":
			c.byHand = true
		default:
			return fmt.Errorf("form: cannot read %q", word)
		}
	}
	return nil
}

func (c *jobCase) parseField(line string) (err error) {
	if why, ok := strings.CutPrefix(line, "#"); ok || line == "" {
		c.why = strings.TrimSpace(c.why + why)
		return nil
	}
	name, value, _ := strings.Cut(line, ":")
	value = strings.TrimSpace(value)
	switch name {
	case "flags":
		c.flags = value
	case "form":
		err = c.parseForm(value)
	case "needs":
		err = c.parseNeeds(value)
	case "generate":
		c.recipe, err = parseRecipe(value)
	case "fails":
		c.fails = append(c.fails, value)
	case "may-fail":
		c.mayFail = append(c.mayFail, value)
	case "counter":
		c.counters = append(c.counters, value)
	case "differs":
		c.differs = value
	case "fingerprint":
		c.fingerprint = value
	default:
		err = fmt.Errorf("unknown field %q", name)
	}
	return err
}

func (c *jobCase) parseSection(section txtar.File) error {
	data, err := unescape(string(section.Data))
	if err != nil {
		return err
	}
	if !filepath.IsLocal(section.Name) {
		return errors.New("the name leaves the case's folder")
	}
	switch kind, part, _ := strings.Cut(section.Name, "/"); kind {
	case "clean":
		c.clean = &data
	case "heading":
		c.heading = data
	case "want-bad-rows":
		c.badRows = data
	case "want":
		c.want = append(c.want, file{part, data})
	case "hadoop":
		c.hadoop = append(c.hadoop, file{part, data})
	case "hadoop-error":
		c.hadoopError = data
	default:
		c.files = append(c.files, file{section.Name, data})
	}
	return nil
}

// generated returns the case with its recipe's files among the others.
func (c *jobCase) generated() (*jobCase, error) {
	if c.recipe == nil {
		return c, nil
	}
	files, err := c.recipe.files(cmp.Or(c.form.Comma, ','))
	for i := 0; i < len(files) && c.job.Merge && err == nil; i++ {
		files[i].data, err = c.inOrder(files[i].data)
	}
	if err != nil {
		return nil, err
	}
	whole := *c
	whole.recipe, whole.files = nil, append(files, c.files...)
	return &whole, nil
}
