package job

import (
	"sync"
	"time"
)

const progressInterval = 200 * time.Millisecond

// reportProgress calls the job's Progress until stop is called, and once then.
func (a *attempt) reportProgress() (stop func()) {
	report := func() {
		a.Progress(Progress{
			BytesRead:   a.input.source.Stats.Stored.Load(),
			BytesTotal:  a.input.files.Stored,
			RowsRead:    a.input.records.Load(),
			RowsWritten: a.audit.Records.Load(),
		})
	}
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for tick := time.Tick(progressInterval); ; {
			select {
			case <-tick:
				report()
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
		report()
	}
}
