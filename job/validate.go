package job

import (
	"cmp"
	"errors"

	"github.com/onesort/onesort/engines"
)

// Validate reports fields that are out of range or contradict each other. It
// touches no file.
func (j Job) Validate() error {
	switch {
	case j.Output != "" && j.OutputDir != "":
		return j.Errorf("give --output or --output-dir, not both")
	case j.Partitions > 1 && j.OutputDir == "":
		return j.Errorf("%d partitions need --output-dir", j.Partitions)
	case j.CompressParts && j.OutputDir == "":
		return j.Errorf("compressed parts need --output-dir; one file is compressed if its name ends in .gz or .zst")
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
	case j.Reduce != nil && j.Reduce.Reduce == nil:
		return errors.New("the reducer has no Reduce function")
	case j.Rank && j.hashed():
		return j.Errorf("--rank cannot go with --partitioner hash, whose parts are in no order")
	case j.Merge && j.Engine != nil:
		return j.Errorf("--merge sorts nothing, so it takes no --engine")
	case j.MaxBadRows != "" && j.BadRows == "":
		return j.Errorf("--max-bad-rows needs --bad-rows, the file to set them aside in")
	}
	_, err := j.badRowCap()
	return cmp.Or(err, j.spec().Validate())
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
