package job

import (
	"cmp"
	"errors"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
)

// Validate reports fields that are out of range or contradict each other. It
// touches no file.
func (j Job) Validate() error {
	switch {
	case j.Output != "" && j.OutputDir != "":
		return j.Errorf("give --output or --output-dir, not both")
	case j.Partitions > 1 && j.OutputDir == "":
		return j.Errorf("%d partitions need --output-dir", j.Partitions)
	case j.Overwrite && j.OutputDir == "":
		return j.Errorf("--overwrite needs --output-dir")
	}
	return j.validateReading()
}

func (j Job) validateReading() error {
	if err := j.validateRanges(); err != nil {
		return err
	}
	switch {
	case j.Key != "" && len(j.Keys) > 0:
		return errors.New("give Job.Key or Job.Keys, not both")
	case j.KeyType != engines.Int && j.DefaultType() != "text":
		return errors.New("give Job.KeyType as engines.Text, or Job.Type, not both")
	case len(j.Keys) > 0 || j.Type != "" && j.Type != "int" || j.Per != "" || j.Rank || j.Merge || j.Columns != nil ||
		j.OutputFormat != "" || j.Quotes != "" || j.DateOrder != "" || j.Missing > MissingZero:
		return j.Errorf("only one int or text --key is supported")
	case j.Reduce != nil && j.Reduce.Reduce == nil:
		return errors.New("the reducer has no Reduce function")
	case j.KeepLine && j.Reduce != nil && j.Reduce.values != rows.ValueBytes:
		return j.Errorf("--keep-line cannot go with --reduce count or sum, whose rows are not input rows")
	case j.MaxBadRows != "" && j.BadRows == "":
		return j.Errorf("--max-bad-rows needs --bad-rows, the file to set them aside in")
	}
	_, err := parseBadRowCap(j.MaxBadRows)
	return cmp.Or(err, j.RowOptions().Validate())
}

// validateRanges holds each field to what its flag would take.
func (j Job) validateRanges() error {
	j.Reduce = nil // no flag takes a user's own
	scratch := new(Job).Options()
	for i, o := range j.Options() {
		for _, value := range o.Values() {
			if err := scratch[i].set(value); err != nil {
				return j.Errorf(o.Name()+": %w", err)
			}
		}
	}
	return nil
}

// RowOptions returns how the job parses rows, for the packages that must read
// exactly as it does.
func (j Job) RowOptions() rows.Options {
	opts := rows.Options{
		Key: j.Key, Value: j.Value, KeyType: j.KeyType, Missing: rows.Missing(j.Missing),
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
