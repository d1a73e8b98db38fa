// Package job runs the whole sort job: it reads and parses the inputs, has an
// engine order the records, reduces and partitions them, and writes the output.
//
// Fill in a [Job] and call [Job.Run]. Each field is a flag of "onesort sort",
// and its zero value is that flag's default.
package job

import (
	"io"
	"iter"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job/storage"
)

// A Job describes one sort.
type Job struct {
	// Inputs are files, folders, globs and URLs. "-" stands for Stdin, as
	// does an empty list.
	Inputs []string
	Stdin  io.Reader // nil for os.Stdin

	// The result goes to the file Output, to part files in OutputDir, or, if
	// neither is named, to Stdout.
	Output    string
	OutputDir string
	Overwrite bool      // replace an OutputDir that holds an earlier result
	Stdout    io.Writer // nil for os.Stdout

	// Keys are what to sort by, the most significant first. Each is written
	// COL[:TYPE][:desc], where COL is a number from 1 or a header name. Key is
	// short for a list of one. The default is column 2.
	Keys []string
	Key  string

	// Type is that of keys that state none: "int", "text", "number" or "time".
	// A KeyType of [engines.Text] is another way to say "text".
	Type    string
	KeyType engines.KeyType

	Reverse bool
	Per     string // a leading key, within each of whose values Limit applies
	Rank    bool   // order by the result of [Count] or [Sum]
	Limit   *int64 // write only this many rows
	Merge   bool   // each input is in order already

	// A row is the keys and then Value, which by default is the first other
	// column; or Columns; or with KeepLine, the whole input row.
	Value        string
	Columns      []string
	KeepLine     bool
	OutputFormat string // "tsv" or "csv"; by default, what Output's name says

	Map    MapFunc  // nil passes each record on
	Reduce *Reducer // [Count], [Sum], [Unique] or your own; nil keeps every row

	Partitions      int // part files in OutputDir
	Partitioner     Partitioner
	CompressParts   bool
	PartCodec       string // the class name of one of Hadoop's codecs; DefaultCodec if empty
	OutputSeparator string // between key and value; a tab if empty

	// These settle what a file's first lines leave ambiguous.
	Separator string
	Quotes    string // "csv", "backslash" or "none"
	Header    *bool
	Skip      int    // lines to pass over at the top of each file
	Thousands string // the digit-group separator, or "none"
	DateOrder string // "dmy" or "mdy"
	Missing   Missing

	// BadRows names a file in which to set bad rows aside. Without it the
	// first bad row ends the job.
	BadRows    string
	MaxBadRows string // a count, or a share such as the default "1%"

	Engine    engines.Engine // nil chooses one that fits the input and Memory
	Memory    int64          // cap in bytes, which leaves room for a small program around the job
	Workers   int
	SplitSize int64 // input bytes that a worker takes at a time
	Spill     engines.SpillOptions

	// Storage finds the file system for a path or URL. Its zero value knows
	// the local one.
	Storage storage.Mounts

	Notice   func(message string) // hears of skipped headers and the like
	Progress func(Progress)       // called a few times a second, never concurrently

	fromFlags bool // messages name flags, not fields
}

// The most partitions and workers that a job may ask for.
const (
	MaxPartitions = 1_000_000
	MaxWorkers    = 4096
)

// KeyList returns Keys, or Key as a list.
func (j Job) KeyList() []string {
	if j.Key != "" {
		return append([]string{j.Key}, j.Keys...)
	}
	return j.Keys
}

// DefaultType returns the type that Type or KeyType names, or "" if neither does.
func (j Job) DefaultType() string {
	if j.Type == "" && j.KeyType == engines.Text {
		return "text"
	}
	return j.Type
}

// A MapFunc turns one parsed record into any number of records of the job's
// key type. It runs on many goroutines at once, and must not keep r's bytes.
// What it emits must hold no line end.
type MapFunc func(r engines.Record, emit func(engines.Record)) error

// A Reducer turns the values of one key, which come in input order, into that
// key's output rows. Neither function may keep a key's or a value's bytes.
type Reducer struct {
	// Combine, if not nil, appends to dst one value that can stand in for
	// values, which may be its own earlier results. It runs any number of
	// times, on many goroutines at once.
	Combine func(dst []byte, key engines.Record, values iter.Seq[[]byte]) ([]byte, error)

	// Reduce runs once for each key, on many goroutines at once. It can range
	// over values only once.
	Reduce func(key engines.Record, values iter.Seq[[]byte], emit func(value []byte)) error
}

// Missing says what becomes of a row whose key is empty, NULL or the like. A
// text key is never missing.
type Missing uint8

const (
	MissingError Missing = iota // it is a bad row
	MissingSkip                 // it is dropped and counted
	MissingZero                 // its key is 0, and it is counted
	MissingFirst                // it goes first, in either direction
	MissingLast                 // it goes last, in either direction
)

// Progress is how far a running job has come.
type Progress struct {
	BytesRead   int64 // of input, as stored
	BytesTotal  int64 // -1 if unknown
	RowsRead    int64
	RowsWritten int64 // rows that the engine has handed on
}
