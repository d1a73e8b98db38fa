package input

import (
	"context"

	"github.com/onesort/onesort/internal/rows"
	"github.com/onesort/onesort/job/storage"
)

// Forms reads just the top of each input, and returns the form that a [Source]
// would parse it by. Start and Lines count from the top of the file.
func Forms(ctx context.Context, inputs []storage.Input, config Config) ([]*rows.Form, error) {
	s := New(ctx, inputs, config)
	defer s.Close()
	var forms []*rows.Form
	for range inputs {
		if err := s.openNext(); err != nil {
			return nil, err
		}
		forms = append(forms, s.current.form)
		if err := s.closeCurrent(); err != nil {
			return nil, err
		}
	}
	return forms, nil
}
