package job

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
)

// Validate reports fields that are out of range or contradict each other. It
// touches no file.
func (j Job) Validate() error {
	switch {
	case j.Output != "" && j.OutputDir != "":
		return errors.New("give --output or --output-dir, not both")
	case j.Partitions > 1 && j.OutputDir == "":
		return fmt.Errorf("%d partitions need --output-dir", j.Partitions)
	case j.Overwrite && j.OutputDir == "":
		return errors.New("--overwrite needs --output-dir")
	}
	return j.validateReading()
}

func (j Job) validateReading() error {
	switch {
	case j.KeyType > engines.Text || j.Partitioner > Hash || j.Missing > MissingZero:
		return errors.New("no such key type, partitioner or rule for missing keys")
	case j.Limit != nil && *j.Limit < 0:
		return errors.New("--limit must not be negative")
	case j.Partitions < 0 || j.Workers < 0 || j.Memory < 0 || j.SplitSize < 0:
		return errors.New("partitions, workers, memory and split size must not be negative")
	case j.Reduce != nil && j.Reduce.Reduce == nil:
		return errors.New("the reducer has no Reduce function")
	case j.KeepLine && j.Reduce != nil && j.Reduce.values != rows.ValueBytes:
		return errors.New("--keep-line cannot go with --reduce count or sum, whose rows are not input rows")
	case strings.ContainsAny(j.OutputSeparator, "\r\n"):
		return errors.New("the output separator must not hold a line end")
	case j.MaxBadRows != "" && j.BadRows == "":
		return errors.New("--max-bad-rows needs --bad-rows, the file to set them aside in")
	}
	_, err := parseBadRowCap(j.MaxBadRows)
	return cmp.Or(err, j.RowOptions().Validate())
}

// RowOptions returns how the job parses rows, for the packages that must read
// exactly as it does.
func (j Job) RowOptions() rows.Options {
	opts := rows.Options{
		Key: j.Key, Value: j.Value, KeyType: j.KeyType, Missing: j.Missing,
		Separator: j.Separator, Header: j.Header, Skip: j.Skip, Thousands: j.Thousands,
	}
	switch {
	case j.KeepLine:
		opts.Values = rows.ValueLine
	case j.Reduce != nil && j.Map == nil:
		opts.Values = j.Reduce.values
	}
	return opts
}
