package storage

import (
	"io"

	"github.com/onesort/onesort/internal/codec"
	"github.com/onesort/onesort/internal/filelist"
)

// ListOptions say what else the job that lists its inputs will use.
type ListOptions struct {
	Stdin io.Reader // nil for os.Stdin

	// Result is the path of the job's result, which may replace an input. A
	// folder's ends in a slash. If Result is empty or "-", it goes to Stdout.
	Result string
	Stdout io.Writer // nil for os.Stdout
	// Compression is that of a folder's parts, as in [WriteOptions].
	Compression string
	// BadRows is the path of a second output, which may not replace an input.
	BadRows string

	// Memory is for the list itself, and is 1 MiB if zero. A longer list is
	// kept in TempDir.
	Memory  int64
	TempDir string
}

// A Listing is a job's inputs, in order. It must be closed.
type Listing struct {
	Stored     int64  // bytes in all inputs; -1 if one is a stream
	Compressed bool   // some input is compressed
	Replaced   string // an input that the result will replace; empty if there is none

	entries  filelist.List
	mounts   []place // by an entry's Mount
	stdin    Input
	decoders codec.Cache
}

// stdinMount marks the entry of standard input.
const stdinMount = -1

// Len returns the number of inputs.
func (l *Listing) Len() int { return l.entries.Len() }

// At returns input i. It is safe for concurrent use, and fastest in order.
func (l *Listing) At(i int) Input {
	e, err := l.entries.At(i)
	if err != nil {
		return Input{Name: "the list of inputs", open: func() (File, error) { return nil, err }}
	}
	return l.input(e)
}

// Close releases the list. Inputs that At has returned can still be opened.
func (l *Listing) Close() { l.entries.Close() }

func (l *Listing) input(e filelist.Entry) Input {
	if e.Mount == stdinMount {
		return l.stdin
	}
	p := l.mounts[e.Mount].at(e.Path)
	format, _ := codec.ForName(e.Path) // it was checked when it was listed
	return Input{
		Name: p.String(), Size: e.Size, Compressed: format != codec.Plain, format: format, modified: e.Modified,
		decoders: &l.decoders, open: func() (File, error) { return p.disk.Open(p.path) },
	}
}

func (l *Listing) append(e filelist.Entry) error {
	in := l.input(e)
	l.Compressed = l.Compressed || in.Compressed
	if in.Size < 0 || l.Stored < 0 {
		l.Stored = -1
	} else {
		l.Stored += in.Size
	}
	return l.entries.Append(e)
}
