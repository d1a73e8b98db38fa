package job

import (
	"math"
	"strings"

	"github.com/onesort/onesort/internal/keys"
)

// An Option is one field of a job, with the names that it has outside Go.
type Option struct {
	Field string // such as "KeepLine"
	Kind  Kind

	Flag, Short string   // of "onesort sort"; empty if only -D sets it
	Settings    []string // Hadoop's names for it under -D, the present one first
	Usage       string   // for --help, which leaves out a flag that has none

	// Env is the variable that gives it to an outside program, and Feature is
	// what that program must declare. An option with choices may have one
	// feature for each, joined by "|"; the last serves the rest.
	Env, Feature string

	value
}

// A Kind says what an option bears on.
type Kind uint8

const (
	Result      Kind = iota // what the output holds
	Destination             // where the output goes
	Resource                // only how the work is done
)

// Options returns the table of options, bound to j's fields. The command's
// flags, the conformance cases, a child process's arguments and an outside
// program's environment all come from it.
func (j *Job) Options() []Option {
	return []Option{
		{Field: "Output", Kind: Destination, Flag: "output", Short: "o", value: text(&j.Output),
			Usage: "write to `FILE`; .gz and .zst are compressed (default stdout)"},
		{Field: "OutputDir", Kind: Destination, Flag: "output-dir", value: text(&j.OutputDir),
			Usage: "write part files and _SUCCESS to `DIR`, as Hadoop does"},
		{Field: "Overwrite", Kind: Destination, Flag: "overwrite", value: toggle(&j.Overwrite),
			Usage: "replace an earlier result in the output folder"},
		{Field: "CompressParts", Kind: Destination, value: toggle(&j.CompressParts),
			Settings: []string{"mapreduce.output.fileoutputformat.compress", "mapred.output.compress"}},
		{Field: "PartCodec", Kind: Destination, value: field(&j.PartCodec, codec),
			Settings: []string{"mapreduce.output.fileoutputformat.compress.codec", "mapred.output.compression.codec"}},

		{Field: "Keys", Flag: "key", Short: "k", Env: "KEY", Feature: "columns", value: j.keysValue(),
			Usage: "sort by `COL[:TYPE][:desc]`, a number from 1 or a header name; repeat it for more keys (default 2)"},
		{Field: "Type", Flag: "key-type", Env: "KEY_TYPE", Feature: typeFeatures(), value: j.typeValue(),
			Usage: "the type of keys that state none (default int, or found for a key given by name)"},
		{Field: "Reverse", Flag: "reverse", Short: "r", Env: "REVERSE", Feature: "reverse", value: toggle(&j.Reverse),
			Usage: "largest key first; equal keys still keep input order"},
		{Field: "Per", Flag: "per", Env: "PER", Feature: "per", value: text(&j.Per),
			Usage: "group by `COL[:TYPE][:desc]` first, and apply --limit within each group"},
		{Field: "Reduce", Flag: "reduce", Env: "REDUCE", Feature: "|count|sum|unique",
			value: j.reducerValue(),
			Usage: "for each key: every row, the row count, the sum or the first row"},
		{Field: "Rank", Flag: "rank", Env: "RANK", Feature: "rank", value: toggle(&j.Rank),
			Usage: "order by the count or the sum"},
		{Field: "Limit", Flag: "limit", Env: "LIMIT", Feature: "limit", value: optional(&j.Limit, count[int64](0, math.MaxInt64)),
			Usage: "write only the first `N` rows"},
		{Field: "Merge", Flag: "merge", Short: "m", Env: "MERGE", Feature: "merge", value: toggle(&j.Merge),
			Usage: "merge inputs that are each in order already"},

		{Field: "Value", Flag: "value", Env: "VALUE", Feature: "columns", value: text(&j.Value),
			Usage: "write or sum `COL` beside the keys (default the first other column)"},
		{Field: "Columns", Flag: "columns", Env: "OUTPUT_COLUMNS", Feature: "output-columns", value: list(&j.Columns),
			Usage: "write the columns `A,B,...`, in this order"},
		{Field: "KeepLine", Flag: "keep-line", Env: "KEEP_LINE", Feature: "keep-line", value: toggle(&j.KeepLine),
			Usage: "write whole input rows, under their header"},
		{Field: "OutputFormat", Flag: "output-format", Env: "OUTPUT_FORMAT", Feature: "|csv-output", value: word(&j.OutputFormat, "tsv|csv"),
			Usage: "how rows are written (default csv for a .csv file, or else tsv)"},
		{Field: "OutputSeparator", Env: "OUTPUT_SEPARATOR", Feature: "output-separator", value: field(&j.OutputSeparator, separator),
			Settings: []string{"mapreduce.output.textoutputformat.separator", "mapred.textoutputformat.separator"}},
		{Field: "Partitions", Flag: "partitions", Env: "PARTITIONS", value: field(&j.Partitions, count(1, MaxPartitions)),
			Settings: []string{reducesSetting, "mapred.reduce.tasks"},
			Usage:    "write `R` part files in the output folder (default 1)"},
		{Field: "Partitioner", Flag: "partitioner", Env: "PARTITIONER", value: choice(&j.Partitioner, "range|hash", Range, Hash),
			Usage: "cut parts by rank, or as Hadoop's hash does"},

		{Field: "Separator", Flag: "separator", Short: "t", Env: "SEPARATOR", Feature: "separators", value: text(&j.Separator),
			Usage: "the input's column separator `S` (default found)"},
		{Field: "Quotes", Flag: "quotes", Env: "QUOTES", Feature: "quotes", value: word(&j.Quotes, "csv|backslash|none"),
			Usage: "how the input protects separators and line ends in a field (default found)"},
		{Field: "Header", Flag: "header", Env: "HEADER", Feature: "header", value: optional(&j.Header, truth),
			Usage: "whether each file starts with a header (default found)"},
		{Field: "Skip", Flag: "skip", Env: "SKIP", Feature: "header", value: field(&j.Skip, count(0, math.MaxInt)),
			Usage: "pass over `N` lines at the top of each file"},
		{Field: "Thousands", Flag: "thousands", Env: "THOUSANDS", Feature: "numbers", value: text(&j.Thousands),
			Usage: "the mark `C` between groups of digits, or none"},
		{Field: "DateOrder", Flag: "date-order", Env: "DATE_ORDER", Feature: "typed-keys", value: word(&j.DateOrder, "dmy|mdy"),
			Usage: "whether 01/02/2027 starts with the day or the month (default found)"},
		{Field: "Missing", Flag: "missing", Env: "MISSING", Feature: "|missing-keys|missing-keys|missing-order",
			value: j.missingValue(),
			Usage: "what becomes of a row whose key is empty, NULL or the like"},
		{Field: "BadRows", Flag: "bad-rows", Env: "BAD_ROWS", Feature: "bad-rows", value: text(&j.BadRows),
			Usage: "set bad rows aside in `FILE`, and go on"},
		{Field: "MaxBadRows", Flag: "max-bad-rows", Env: "MAX_BAD_ROWS", Feature: "bad-rows", value: text(&j.MaxBadRows),
			Usage: "fail past `N|P%` bad rows (default 1%)"},

		{Field: "Memory", Kind: Resource, Flag: "memory", Short: "S", value: field(&j.Memory, size),
			Usage: "keep the whole process under `SIZE`, from 32M up (default half of what is available)"},
		{Field: "Workers", Kind: Resource, Flag: "workers", Env: "WORKERS", value: field(&j.Workers, count(1, MaxWorkers)),
			Usage: "keep up to `N` goroutines busy (default one for each CPU)"},
		{Field: "Spill.Dir", Kind: Resource, Flag: "temp-dir", Short: "T", Env: "TMPDIR", value: text(&j.Spill.Dir),
			Usage: "keep temporary data in `DIR` (default a temporary folder on disk)"},
		{Field: "Spill.Compress", Kind: Resource, Flag: "compress-spills", value: toggle(&j.Spill.Compress),
			Settings: []string{"mapreduce.map.output.compress", "mapred.compress.map.output", "mapred.compress.map.out"},
			Usage:    "compress spill data"},
		{Field: "SplitSize", Kind: Resource, Flag: "split-size", value: field(&j.SplitSize, size),
			Settings: []string{"mapreduce.input.fileinputformat.split.maxsize", "mapred.max.split.size", "dfs.blocksize", "dfs.block.size"}},
		{Field: "Spill.Buffer", Kind: Resource, Flag: "sort-buffer", value: field(&j.Spill.Buffer, size),
			Settings: []string{sortBufferSetting, "io.sort.mb"}},
		{Field: "Spill.SpillAt", Kind: Resource, value: field(&j.Spill.SpillAt, fraction(false)),
			Settings: []string{"mapreduce.map.sort.spill.percent", "io.sort.spill.percent"}},
		{Field: "Spill.Factor", Kind: Resource, value: field(&j.Spill.Factor, count(2, math.MaxInt32)),
			Settings: []string{"mapreduce.task.io.sort.factor", "io.sort.factor"}},
		{Field: "Spill.Hold", Kind: Resource, value: field(&j.Spill.Hold, fraction(true)),
			Settings: []string{"mapreduce.reduce.shuffle.input.buffer.percent", "mapred.job.shuffle.input.buffer.percent"}},
		{Field: "Spill.MergeAt", Kind: Resource, value: field(&j.Spill.MergeAt, fraction(false)),
			Settings: []string{"mapreduce.reduce.shuffle.merge.percent", "mapred.job.shuffle.merge.percent"}},
	}
}

// typeFeatures returns the feature that each key type calls for.
func typeFeatures() string {
	features := keys.TypeNames()
	for i, name := range features {
		var classic bool
		if features[i], classic = map[string]string{keys.Int: "", keys.Text: "text-keys"}[name]; !classic {
			features[i] = "typed-keys"
		}
	}
	return strings.Join(features, "|")
}

// Name returns the option as a user types it, such as "--limit".
func (o Option) Name() string {
	if o.Flag == "" {
		return "-D " + o.Settings[0]
	}
	return "--" + o.Flag
}

// Values returns the option's value as its flag takes it, or several for a
// flag that is repeated. It returns nil if the field has its default.
func (o Option) Values() []string { return o.get() }

// Choices returns the words that the option takes, or nil if it takes any.
func (o Option) Choices() []string { return o.choices }

// IsSwitch reports whether the flag needs no value.
func (o Option) IsSwitch() bool { return o.isSwitch }

// Needs returns the feature that the option's present value calls for, or "".
func (o Option) Needs() string {
	values, features := o.get(), strings.Split(o.Feature, "|")
	if len(values) == 0 {
		return ""
	}
	for i, choice := range o.choices {
		if choice == values[0] && len(features) > 1 {
			return features[min(i, len(features)-1)]
		}
	}
	return features[0]
}
