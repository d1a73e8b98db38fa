package gen

import (
	"context"

	"github.com/onesort/onesort/job/storage"
)

// WriteFile writes the rows of s to a file that appears whole or not at all.
// A name that ends in .gz or .zst is compressed.
func (s Spec) WriteFile(ctx context.Context, path string) error {
	if err := s.Validate(); err != nil {
		return err
	}
	out, err := storage.Mounts{}.Create(ctx, path, storage.WriteOptions{})
	if err != nil {
		return err
	}
	defer out.Abort()
	if err := s.Write(ctx, out); err != nil {
		return err
	}
	return out.Commit()
}
