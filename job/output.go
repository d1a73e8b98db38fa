package job

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/output"
	"github.com/onesort/onesort/job/storage"
)

// A Partitioner decides which part file takes a row.
type Partitioner uint8

const (
	Range Partitioner = iota // near-equal parts that, joined, are the whole output
	Hash                     // the part that Hadoop gives the row's key
)

// HashPartition returns the part, out of parts, that Hadoop gives r's key.
func HashPartition(keyType engines.KeyType, r engines.Record, parts int) int {
	return output.HashPart(keyType, r, parts)
}

func (j Job) hashed() bool { return j.Partitioner == Hash && j.Partitions > 1 }

// codecSuffixes are those of Hadoop's codecs, by their class names.
var codecSuffixes = map[string]string{
	"DefaultCodec": ".deflate", "DeflateCodec": ".deflate", "GzipCodec": ".gz", "BZip2Codec": ".bz2",
	"ZStandardCodec": ".zst", "SnappyCodec": ".snappy", "Lz4Codec": ".lz4",
}

const codecPackage = "org.apache.hadoop.io.compress."

// partSuffix returns what the names of compressed parts end in, or "".
func (j Job) partSuffix() string {
	if !j.CompressParts {
		return ""
	}
	return codecSuffixes[cmp.Or(strings.TrimPrefix(j.PartCodec, codecPackage), "DefaultCodec")]
}

// A target is an output that appears whole on Commit.
type target interface {
	output.Target
	Commit() error
	Abort()
}

// onePart is a file or a stream as a target.
type onePart struct{ *storage.Output }

func (o onePart) Part(int) (io.WriteCloser, error) { return o, nil }
func (onePart) Close() error                       { return nil }

// createTarget starts the output of an input of the given size, in place of any
// that was started before.
func (a *attempt) createTarget(ctx context.Context, size engines.Size) error {
	a.abortTarget()
	b := a.input.budget
	opts := storage.WriteOptions{Memory: b.output, Workers: b.workers, Size: a.leastOutput(size), Compression: a.partSuffix()}
	switch {
	case a.OutputDir != "":
		dir, err := a.Storage.CreateDir(ctx, a.OutputDir, a.Overwrite, opts)
		if err != nil {
			return err
		}
		a.target = dir
	case a.Output != "" && a.Output != "-":
		file, err := a.Storage.Create(ctx, a.Output, opts)
		if err != nil {
			return err
		}
		a.target = onePart{file}
	default:
		a.target = onePart{storage.Stream(ctx, a.Stdout)}
	}
	return nil
}

func (a *attempt) abortTarget() {
	if a.target != nil {
		a.target.Abort()
		a.target = nil
	}
}

// outputConfig describes the last stage, once the layout is settled.
func (a *attempt) outputConfig() output.Config {
	l, b := a.input.layout, a.input.budget
	c := output.Config{
		Header: l.Header, Target: a.target,
		Parts: a.Partitions, Hash: a.hashed(), Total: func() int64 { return a.total() },
		Workers: b.workers, ChunkSize: int(b.chunkSize), SpoolMemory: b.spool, CreateTemp: a.createTemp, Printer: a.printer(),
	}
	if a.noHeader {
		c.Header = func() []byte { return nil }
	}
	if l.Pairs() {
		c.Separator = []byte(cmp.Or(a.OutputSeparator, "\t"))
	}
	if l.NeedsFinish() && !a.Rank { // a ranking's rows are finished before they are sorted again
		c.Finish = l.Finish
	}
	if !a.limitsGroups() {
		c.Limit = a.Limit
	}
	return c
}
