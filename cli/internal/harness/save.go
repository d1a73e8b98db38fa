package harness

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/onesort/onesort/bench/results"
	"github.com/onesort/onesort/job/storage"
)

// RunTo is [Plan.Run], and puts a whole run in the file at path. It opens that
// first, so a bad path costs no measuring. An interrupted run leaves the file
// as it was, and goes beside it with ".partial" added to the name.
func (p Plan) RunTo(ctx context.Context, path string) (*results.Run, error) {
	file, err := storage.Mounts{}.Create(context.WithoutCancel(ctx), path, storage.WriteOptions{})
	if err != nil {
		return new(results.Run), err
	}
	defer file.Abort()

	run, runErr := p.Run(ctx)
	var text bytes.Buffer
	if err := run.Write(&text); err != nil {
		return run, err
	}
	if runErr != nil {
		partial, cause := path+".partial", runErr.Error()
		if ctx.Err() != nil {
			cause = "interrupted"
		}
		if run.Measured() && os.WriteFile(partial, text.Bytes(), 0o666) == nil {
			runErr = fmt.Errorf("%s; the samples so far are in %s", cause, partial)
		}
		return run, runErr
	}
	if _, err := text.WriteTo(file); err != nil {
		return run, err
	}
	return run, file.Commit()
}
