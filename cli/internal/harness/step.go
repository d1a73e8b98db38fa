package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/internal/workload"
	"github.com/onesort/onesort/job/storage"
)

// StepCommand is the hidden subcommand of "onesort bench" that calls [Step].
const StepCommand = "step"

const (
	apiStep        = "go-api"
	decompressStep = "decompress"
)

type stepRequest struct {
	Name          string
	Workload      workload.Workload
	In, Out, Temp string
}

// Step does the work of a program that has no command of its own, so that it
// too is timed as a fresh process.
func Step(ctx context.Context, encoded string) error {
	var r stepRequest
	if err := json.Unmarshal([]byte(encoded), &r); err != nil {
		return err
	}
	switch r.Name {
	case apiStep:
		j := r.Workload.Job(r.In, r.Out)
		j.Spill.Dir = r.Temp
		_, err := j.Run(ctx)
		return err
	case suite.Floor:
		return copyInput(r.In, r.Out)
	case decompressStep:
		return decompress(ctx, r.In)
	}
	return fmt.Errorf("unknown step %q", r.Name)
}

func copyInput(in, out string) error {
	var err error
	dst := os.Stdout
	if out != "" {
		if dst, err = os.Create(out); err != nil {
			return err
		}
	}
	if in == "-" {
		_, err = copyBytes(dst, os.Stdin)
	} else {
		err = dataset.EachFile(in, os.O_RDONLY, func(_ string, src *os.File) error {
			_, err := copyBytes(dst, src)
			return err
		})
	}
	return errors.Join(err, dst.Close())
}

// copyBytes reads and writes in pieces the size of cat's. It hides what dst
// and src are, so that the kernel cannot share blocks in place of copying.
func copyBytes(dst io.Writer, src io.Reader) (int64, error) {
	return io.CopyBuffer(struct{ io.Writer }{dst}, struct{ io.Reader }{src}, make([]byte, 128<<10))
}

func decompress(ctx context.Context, path string) error {
	inputs, err := storage.Mounts{}.List(ctx, []string{path}, nil)
	if err != nil {
		return err
	}
	text, err := inputs[0].Open(ctx)
	if err != nil {
		return err
	}
	_, err = copyBytes(io.Discard, text)
	return errors.Join(err, text.Close())
}
