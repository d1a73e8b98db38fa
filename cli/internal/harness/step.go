package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/internal/dataset"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

// StepCommand is the hidden subcommand of "onesort bench" that calls [Step].
const StepCommand = "step"

const (
	apiStep        = "go-api"
	decompressStep = "decompress"
)

// Step does the work of a program that has no command of its own, so that it
// too is timed as a fresh process. The arguments are its name and then a job.
func Step(ctx context.Context, args []string) error {
	j, err := job.ParseArgs(args[1:])
	switch {
	case err != nil:
		return err
	case args[0] == apiStep:
		_, err := j.Run(ctx)
		return err
	case args[0] == suite.Copy && len(j.Inputs) == 1:
		return copyInput(j.Inputs[0], output(j))
	case args[0] == decompressStep && len(j.Inputs) == 1:
		return decompress(ctx, j.Inputs[0])
	}
	return fmt.Errorf("unknown step %q", args)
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
	inputs, err := storage.Mounts{}.Find(ctx, []string{path}, storage.ListOptions{})
	if err != nil {
		return err
	}
	defer inputs.Close()
	text, err := inputs.At(0).Open(ctx)
	if err != nil {
		return err
	}
	_, err = copyBytes(io.Discard, text)
	return errors.Join(err, text.Close())
}
