package runs

import (
	"context"
	"fmt"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/sorttest"
)

// TestMergeMatchesAStableSort takes runs through each kind of merge: half go to
// a file, and the others are first merged in memory.
func TestMergeMatchesAStableSort(t *testing.T) {
	sorttest.EachInput(t, 12_000, func(t *testing.T, in sorttest.Input) {
		in.Check(t, func(src engines.Source, dst engines.Sink) error {
			ms := NewMergeSort(engines.Options{Order: in.Order, Workers: 4, Memory: 8 << 20})
			if err := mergeEveryWay(t.Context(), ms, src, dst); err != nil || ms.pool.inUse == 0 {
				return err
			}
			return fmt.Errorf("%d bytes of frames are still in use", ms.pool.inUse)
		})
	})
}

func mergeEveryWay(ctx context.Context, ms *MergeSort, src engines.Source, dst engines.Sink) error {
	var list List
	if err := ms.Collect(ctx, src, &list, nil); err != nil {
		return err
	}
	file, err := ms.NewFile(new(sparseFile), "memory")
	if err != nil {
		return err
	}
	half := len(list.Runs) / 2
	onDisk, err := ms.MergeToFile(ctx, list.Runs[:half], ms.Workers(), file)
	if err != nil {
		return err
	}
	inMemory, err := ms.MergeInMemory(ctx, list.Runs[half:], ms.Workers())
	if err != nil {
		return err
	}
	return ms.Merge(ctx, []*Run{onDisk, inMemory}, ms.Workers(), dst)
}
