package job

import (
	"errors"

	"github.com/dustin/go-humanize"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job/storage"
)

// confirmSpace runs a check of disk space on the input's estimated size. A
// sample can be far off, so it refuses nothing: the input is then read until the
// records that it really has fail the check, or it ends.
func (a *attempt) confirmSpace(check func(engines.Size) error) error {
	err := check(a.size)
	if errors.Is(err, storage.ErrNoSpace) && a.size.Records > 0 {
		return a.input.measure(a.size.Sample, check)
	}
	return err
}

func (j Job) keepsAllRows() bool { return j.Limit == nil && j.Reduce == nil && j.Map == nil }

// leastOutput returns a number of bytes that the output surely has.
func (a *attempt) leastOutput(size engines.Size) int64 {
	if !a.keepsAllRows() {
		return 0
	}
	if size.Sample != nil && size.Sample.KeyType == engines.Text && !a.input.layout.Pairs() {
		return size.Bytes / 4 // the rest may be keys that are not written
	}
	return size.Bytes + size.Records
}

func (a *attempt) checkTempSpace(size engines.Size) error {
	var need int64
	if a.keepsAllRows() && !a.Spill.Compress {
		// Only 75% of the engine's estimate, so that a job is refused only when it surely cannot fit.
		need = a.engine.Estimate(size, a.sizedOptions(a.input.budget, size)).Temp / 4 * 3
	}
	if a.hashed() {
		need += a.leastOutput(size)
	}
	if a.Spill.Dir != "" {
		need = max(need, 1) // a mistyped folder should not wait for the first large input
	}
	return a.Storage.CheckSpace(a.Spill.Dir, need)
}

func (a *attempt) checkBuffer() error {
	if b := a.input.budget; a.Spill.Buffer > b.engine {
		return a.Errorf("a sort buffer (io.sort.mb) of %s cannot fit in --memory %s",
			humanize.IBytes(uint64(a.Spill.Buffer)), humanize.IBytes(uint64(b.total)))
	}
	return nil
}
