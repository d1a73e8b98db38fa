package gen

import (
	"context"
	"errors"
	"os"
)

// WriteFile writes the rows of s to the file at path.
func (s Spec) WriteFile(ctx context.Context, path string) error {
	if err := s.Validate(); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(s.Write(ctx, file), file.Close())
}
