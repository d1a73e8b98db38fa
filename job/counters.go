package job

import (
	"iter"

	"github.com/onesort/onesort/engines"
)

// Counters say what a job did. Those on spills and combining depend on the
// engine and the memory. After a Limit is reached, nothing more is reduced.
type Counters struct {
	Engine string // the name of the engine that ran

	MapInputRecords      int64
	MapOutputRecords     int64
	MapOutputBytes       int64 // of values and keys; an int key counts as 8
	MaterializedBytes    int64 // written to the spill file, as stored
	CombineInputRecords  int64
	CombineOutputRecords int64
	SpilledRecords       int64
	ReduceInputGroups    int64
	ReduceInputRecords   int64
	ReduceOutputRecords  int64
	BytesRead            int64 // as stored
	BytesWritten         int64 // before any compression

	Splits      int64
	Spills      int64 // times the sort buffer was emptied
	DiskRuns    int64 // runs written to disk, by spills and merges
	MergePasses int64 // merges that read runs from disk
	SkippedRows int64 // blank rows, titles and headers
	MissingKeys int64 // rows that Job.Missing skipped or set to zero
	BadRows     int64
}

// All yields every counter, under Hadoop's name for it where there is one.
func (c Counters) All() iter.Seq2[string, int64] {
	named := []struct {
		name  string
		value int64
	}{
		{"Map input records", c.MapInputRecords},
		{"Map output records", c.MapOutputRecords},
		{"Map output bytes", c.MapOutputBytes},
		{"Map output materialized bytes", c.MaterializedBytes},
		{"Combine input records", c.CombineInputRecords},
		{"Combine output records", c.CombineOutputRecords},
		{"Spilled Records", c.SpilledRecords},
		{"Reduce input groups", c.ReduceInputGroups},
		{"Reduce input records", c.ReduceInputRecords},
		{"Reduce output records", c.ReduceOutputRecords},
		{"Bytes Read", c.BytesRead},
		{"Bytes Written", c.BytesWritten},
		{"Splits", c.Splits},
		{"Spills", c.Spills},
		{"Spilled bytes", c.MaterializedBytes},
		{"Disk runs", c.DiskRuns},
		{"Merge passes", c.MergePasses},
		{"Skipped rows", c.SkippedRows},
		{"Missing keys", c.MissingKeys},
		{"Bad rows", c.BadRows},
	}
	return func(yield func(string, int64) bool) {
		for _, counter := range named {
			if !yield(counter.name, counter.value) {
				return
			}
		}
	}
}

func (a *attempt) counters() Counters {
	in, stats := a.input, &a.input.source.Stats
	c := Counters{
		Engine:               a.engine.Name(),
		MapInputRecords:      in.rowsRead(),
		MapOutputRecords:     in.records.Load(),
		MapOutputBytes:       in.bytes.Load(),
		MaterializedBytes:    a.spills.SpilledBytes.Load(),
		CombineInputRecords:  a.combined.In.Load(),
		CombineOutputRecords: a.combined.Out.Load(),
		SpilledRecords:       a.spills.SpilledRecords.Load(),
		ReduceInputGroups:    a.audit.Groups,
		ReduceInputRecords:   a.audit.Records.Load(),
		BytesRead:            stats.Stored.Load(),
		Splits:               stats.Splits.Load(),
		Spills:               a.spills.Spills.Load(),
		DiskRuns:             a.spills.DiskRuns.Load(),
		MergePasses:          a.spills.MergePasses.Load(),
		SkippedRows:          stats.Skipped.Load(),
		MissingKeys:          stats.Missing.Load(),
		BadRows:              in.badRows.count.Load(),
	}
	if a.Merge {
		c.Engine = "merge"
	}
	if a.writer != nil {
		c.ReduceOutputRecords, c.BytesWritten = a.writer.Rows.Load(), a.writer.Bytes.Load()
	}
	if in.layout.Order().KeyType == engines.Int {
		c.MapOutputBytes += 8 * c.MapOutputRecords
	}
	return c
}
