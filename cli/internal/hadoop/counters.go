//go:build ignore

package hadoop

import (
	"errors"
	"fmt"
	"io"

	"github.com/onesort/onesort/job"
)

// counters hold Hadoop's counters and those of our tasks, by name. Hadoop adds
// up only the attempts that succeeded.
type counters map[string]int64

const (
	linesRead       = "Lines read"
	topLines        = "Lines above the rows"
	blankLines      = "Blank lines"
	keysMissing     = "Keys missing"
	recordsParsed   = "Records parsed"
	recordsSent     = "Records sent"
	recordsReceived = "Records received"
	keysReduced     = "Keys reduced"
	rowsWritten     = "Rows written"

	splits = "Splits"
)

// report hands a task's counters to Streaming.
func (c counters) report(stderr io.Writer) error {
	for name, n := range c {
		if _, err := fmt.Fprintf(stderr, "reporter:counter:onesort,%s,%d\n", name, n); err != nil {
			return err
		}
	}
	return nil
}

// check makes sure that each stage took all that the one before it gave.
// Streaming passes over some failures of its pipes with a line in a log.
func (c counters) check(p *plan) error {
	if c[linesRead] == 0 {
		return errors.New("the job's result cannot be checked, because Hadoop reported no counters")
	}
	var above int64
	for _, f := range p.Files {
		above += int64(f.Form.Lines)
	}
	if c[topLines] != above {
		return errors.New("the lines above a file's rows did not fit in its first split; raise -D " + minSplitSetting)
	}
	for _, pair := range [][2]string{
		{"Map input records", linesRead},
		{recordsSent, "Map output records"},
		{"Map output records", recordsReceived},
		{rowsWritten, "Reduce output records"},
	} {
		if given, taken := pair[0], pair[1]; c[given] != c[taken] {
			return fmt.Errorf("the job's result is discarded, because its counters disagree: %s=%d, %s=%d",
				given, c[given], taken, c[taken])
		}
	}
	return nil
}

// ofJob gives the counters the meanings that they have in a local run.
func (c counters) ofJob(j job.Job, p *plan) job.Counters {
	var header int64 // it travels as a record
	if p.Header != nil {
		header = 1
	}
	result := job.Counters{
		Engine:              "hadoop",
		MapInputRecords:     c[linesRead] - c[topLines] - c[blankLines],
		MapOutputRecords:    c[recordsParsed],
		MapOutputBytes:      c["Map output bytes"],
		MaterializedBytes:   c["Map output materialized bytes"],
		SpilledRecords:      c["Spilled Records"],
		ReduceInputGroups:   c[keysReduced],
		ReduceInputRecords:  c[recordsReceived] - header,
		ReduceOutputRecords: c[rowsWritten] - header,
		BytesRead:           c["Bytes Read"],
		BytesWritten:        c["Bytes Written"],
		Splits:              c[splits],
		SkippedRows:         c[topLines] + c[blankLines],
		MissingKeys:         c[keysMissing],
	}
	if j.Reduce != nil {
		result.CombineInputRecords, result.CombineOutputRecords = c[recordsParsed], c[recordsSent]-header
	}
	return result
}
