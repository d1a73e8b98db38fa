package conformance

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/job"
)

// parseFlags reads a case's flags. They are those of "onesort sort" that bear
// on an engine or the result, and two more that let a small input force splits
// and spills: --split-size and --sort-buffer.
func parseFlags(line string) (job.Job, error) {
	var j job.Job
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Usage = func() {}

	flags.StringVarP(&j.Output, "output", "o", "", "")
	flags.StringVar(&j.OutputDir, "output-dir", "", "")
	flags.BoolVar(&j.Overwrite, "overwrite", false, "")
	flags.Var(decimal.Flag(&j.Partitions, 0), "partitions", "")
	flags.Func("partitioner", "", choice(&j.Partitioner, map[string]job.Partitioner{"range": job.Range, "hash": job.Hash}))

	flags.StringVarP(&j.Key, "key", "k", "", "")
	flags.StringVar(&j.Value, "value", "", "")
	flags.Func("key-type", "", choice(&j.KeyType, map[string]engines.KeyType{"int": engines.Int, "text": engines.Text}))
	flags.BoolVarP(&j.Reverse, "reverse", "r", false, "")
	flags.BoolVar(&j.KeepLine, "keep-line", false, "")
	flags.Func("reduce", "", choice(&j.Reduce, map[string]*job.Reducer{
		"all": nil, "count": job.Count, "sum": job.Sum, "unique": job.Unique,
	}))
	flags.Func("limit", "", func(s string) error {
		n, err := decimal.Parse[int64](s)
		j.Limit = &n
		return err
	})

	flags.StringVar(&j.Separator, "separator", "", "")
	flags.BoolFunc("header", "", choice(&j.Header, map[string]*bool{"true": new(true), "false": new(false)}))
	flags.Var(decimal.Flag(&j.Skip, 0), "skip", "")
	flags.StringVar(&j.Thousands, "thousands", "", "")
	flags.Func("missing", "", choice(&j.Missing, map[string]job.Missing{
		"error": job.MissingError, "skip": job.MissingSkip, "zero": job.MissingZero,
	}))
	flags.StringVar(&j.BadRows, "bad-rows", "", "")
	flags.StringVar(&j.MaxBadRows, "max-bad-rows", "", "")

	flags.Var(decimal.Flag(&j.Workers, 0), "workers", "")
	flags.Func("memory", "", size(&j.Memory))
	flags.Func("split-size", "", size(&j.SplitSize))
	flags.Func("sort-buffer", "", size(&j.Spill.Buffer))
	flags.BoolVar(&j.Spill.Compress, "compress-spills", false, "")
	flags.FuncP("define", "D", "", func(s string) error {
		name, value, _ := strings.Cut(s, "=")
		return j.Set(name, value)
	})

	if err := flags.Parse(strings.Fields(line)); err != nil {
		return j, err
	}
	j.Inputs = flags.Args()
	for _, path := range append([]string{j.Output, j.OutputDir, j.BadRows}, j.Inputs...) {
		if path != "" && !filepath.IsLocal(path) {
			return j, fmt.Errorf("%s is outside the case's folder", path)
		}
	}
	return j, nil
}

func choice[T any](dst *T, choices map[string]T) func(string) error {
	return func(name string) error {
		value, ok := choices[name]
		if !ok {
			return fmt.Errorf("no such choice as %q", name)
		}
		*dst = value
		return nil
	}
}

func size(dst *int64) func(string) error {
	return func(s string) error {
		if strings.ContainsAny(s, "KMG") && !strings.HasSuffix(s, "iB") {
			s += "iB"
		}
		n, err := humanize.ParseBytes(s)
		*dst = int64(n)
		return err
	}
}
