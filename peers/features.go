package peers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onesort/onesort/job"
)

// A Feature is something beyond the required job: the default one, on one
// clean two-column tab file with int32 keys and UTF-8 ids.
type Feature string

// These are features of the job. [Needs] finds them, and the others that
// [job.Job.Options] names.
const (
	TextKeys        Feature = "text-keys"        // KEY_TYPE=text
	Columns         Feature = "columns"          // KEY, VALUE
	Reverse         Feature = "reverse"          // REVERSE
	Limit           Feature = "limit"            // LIMIT
	KeepLine        Feature = "keep-line"        // KEEP_LINE
	Count           Feature = "count"            // REDUCE=count
	Sum             Feature = "sum"              // REDUCE=sum
	Unique          Feature = "unique"           // REDUCE=unique
	RangePartitions Feature = "range-partitions" // PARTITIONS, PARTITIONER=range
	HashPartitions  Feature = "hash-partitions"  // PARTITIONS, PARTITIONER=hash
	OutputSeparator Feature = "output-separator" // OUTPUT_SEPARATOR
	MissingKeys     Feature = "missing-keys"     // MISSING
	BadRows         Feature = "bad-rows"         // BAD_ROWS, MAX_BAD_ROWS
	Pipes           Feature = "pipes"            // IN=/dev/stdin, OUT=/dev/stdout
	SeveralKeys     Feature = "several-keys"     // KEY has a line for each
	TypedKeys       Feature = "typed-keys"       // COL:TYPE and COL:desc; numbers and times
)

// These are features of the data. [Needs] finds only those that a job's
// fields give away.
const (
	Int64        Feature = "int64"         // keys beyond int32
	Bytes        Feature = "bytes"         // NUL, and bytes that are not UTF-8
	LineEnds     Feature = "line-ends"     // CR, CRLF, no last line end
	BOM          Feature = "bom"           // byte-order marks
	Numbers      Feature = "numbers"       // +5, 007, 5.0; THOUSANDS
	BlankRows    Feature = "blank-rows"    // rows to pass over
	ExtraColumns Feature = "extra-columns" // more or fewer than two
	Separators   Feature = "separators"    // CSV and the like; SEPARATOR
	Header       Feature = "header"        // header and title rows; HEADER, SKIP
	Folders      Feature = "folders"       // folders, globs and several inputs
	Compressed   Feature = "compressed"    // by the file name's suffix
	LongRows     Feature = "long-rows"     // up to 16 MiB
	Errors       Feature = "errors"        // bad input gives exit status 2 and no output
)

// These are features of regular data, such as package gen makes. They ask for
// much less than Numbers, Separators and Header do.
const (
	FloatCounts Feature = "float-counts" // every key is written like 5.0
	Tables      Feature = "tables"       // a .csv with a header, and each column written in one way
)

// tableFeatures are what a program with Tables can do on such a table, even if
// it does not declare them for other input.
var tableFeatures = []Feature{
	Columns, TextKeys, SeveralKeys, TypedKeys, Reverse, Limit, Count, Sum, "per", "rank", "output-columns", "csv-output",
}

// Features returns every feature.
func Features() []Feature {
	all := []Feature{
		TextKeys, Columns, Reverse, Limit, KeepLine, Count, Sum, Unique,
		RangePartitions, HashPartitions, OutputSeparator, MissingKeys, BadRows, Pipes,
		Int64, Bytes, LineEnds, BOM, Numbers, BlankRows, ExtraColumns,
		Separators, Header, Folders, Compressed, LongRows, Errors, SeveralKeys, FloatCounts, Tables,
	}
	for _, o := range new(job.Job).Options() {
		for name := range strings.SplitSeq(o.Feature, "|") {
			if name != "" && !slices.Contains(all, Feature(name)) {
				all = append(all, Feature(name))
			}
		}
	}
	return all
}

// UnmarshalText reads a feature's name, and refuses any other word.
func (f *Feature) UnmarshalText(text []byte) error {
	if !slices.Contains(Features(), Feature(text)) {
		return fmt.Errorf("unknown feature %q: choose from %v", text, Features())
	}
	*f = Feature(text)
	return nil
}

// Needs returns the features that j's fields call for. Those that only tune a
// run, such as Memory and Workers, call for none.
func Needs(j job.Job) []Feature {
	needed := map[Feature]bool{
		RangePartitions: j.OutputDir != "" && j.Partitioner == job.Range,
		HashPartitions:  j.OutputDir != "" && j.Partitioner == job.Hash,
		Pipes:           slices.Contains(inputs(j), stdin) || output(j) == stdout,
		Folders:         len(j.Inputs) > 1,
		SeveralKeys:     len(j.KeyList()) > 1,
		TypedKeys:       strings.Contains(strings.Join(j.KeyList(), "")+j.Per, ":"),
	}
	for _, o := range j.Options() {
		needed[Feature(o.Needs())] = true
	}
	return slices.DeleteFunc(Features(), func(f Feature) bool { return !needed[f] })
}
