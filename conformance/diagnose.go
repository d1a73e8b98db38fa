package conformance

import (
	"context"
	"errors"

	"github.com/onesort/onesort/engines"
)

// A job audits its engine, and stops at a key out of order or a lost record
// before there is any output to judge. To show what the engine did, the suite
// runs such a job again with a diagnosis in the engine's place.

// A diagnosis takes a job's records, and puts the engine to a trial with them.
type diagnosis struct {
	engines.Engine
	dir   string
	fault *Fault
}

func (d *diagnosis) Sort(ctx context.Context, src engines.Source, _ engines.Sink, opts engines.Options) error {
	if opts.Combine != nil {
		opts.Combine = concatenateBatch
	}
	t := setup{d.Engine, opts, d.dir}.trial(opts.KeyType, nil)
	err := src.Each(ctx, func(_ int, b *engines.Batch) error {
		split := pairsOf(b)
		t.src.splits, t.input = append(t.src.splits, split), append(t.input, split...)
		return nil
	})
	if err == nil {
		d.fault = t.sorts(ctx)
	}
	return errors.New("the job was run only for a diagnosis")
}

// diagnose returns the fault behind an audit's error, or nil if it does not show again.
func (r runner) diagnose(ctx context.Context, c *jobCase, dir, temp string) *Fault {
	d := &diagnosis{Engine: r.Engine, dir: temp}
	r.Engine = d
	_ = r.runIn(ctx, c, dir, temp) // it is meant to fail
	if d.fault == nil || d.fault.Property == Refused {
		return nil
	}
	return d.fault
}
