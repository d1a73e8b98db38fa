package harness

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/peers"
)

// A Choice narrows or widens a suite. Its zero value changes nothing.
type Choice struct {
	Targets []string       // only what these targets need
	Pattern *regexp.Regexp // only the cases in whose names it is found
	Scale   float64        // of the row counts, applied after Pattern

	Engines []string        // built-in programs, in place of the suite's
	Outside []peers.Program // further programs
	AnyTies bool            // do not hold Outside to input order

	Budget *time.Duration // for each case, in place of its own
}

// Apply returns the cases of s that c chooses, and their programs. Those that
// are onesort's own run in the given binary.
func (c Choice) Apply(ctx context.Context, s suite.Suite, binary string) (suite.Suite, []Program, error) {
	programs, added, err := c.programs(ctx, binary)
	if err == nil && len(c.Targets) > 0 {
		s, err = s.ForTargets(c.Targets...)
	}
	if err != nil {
		return suite.Suite{}, nil, err
	}
	if c.Pattern != nil {
		if s = s.Matching(c.Pattern); len(s.Entries) == 0 {
			return suite.Suite{}, nil, fmt.Errorf("no case of the suite matches %q; --list shows them", c.Pattern)
		}
	}
	if c.Scale != 0 {
		s = s.Scaled(c.Scale)
	}
	if len(c.Engines) > 0 {
		s = s.WithOnly(c.Engines...).With(suite.Floor)
	}
	s = s.With(added...)
	if c.Budget != nil {
		for i := range s.Entries {
			s.Entries[i].Budget = *c.Budget
		}
	}
	return s, programs, nil
}

// programs returns all programs, and the names of those that c adds. Where a
// suite only notes that a peer is missing, one that was asked for is an error.
func (c Choice) programs(ctx context.Context, binary string) (all []Program, added []string, err error) {
	all = Builtin(binary)
	for _, outside := range c.Outside {
		if c.AnyTies {
			outside.Ties = peers.AnyTies
		}
		p := Outside(outside)
		for stem, n := p.Name, 2; slices.Contains(names(all), p.Name); n++ {
			p.Name = fmt.Sprint(stem, "_", n)
		}
		all, added = append(all, p), append(added, p.Name)
	}
	for _, p := range all {
		if slices.Contains(c.Engines, p.Name) || slices.Contains(added, p.Name) {
			err = errors.Join(err, p.Identify(ctx))
		}
	}
	return all, added, err
}
