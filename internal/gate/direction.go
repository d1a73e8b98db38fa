package gate

import (
	"fmt"
	"strings"
)

// A direction is the way that a unit moves when things get better.
type direction int

const (
	lower            direction = -1
	unknownDirection direction = 0
	higher           direction = +1
)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *direction) UnmarshalText(text []byte) error {
	switch string(text) {
	case "lower":
		*d = lower
	case "higher":
		*d = higher
	default:
		return fmt.Errorf(`better is "lower" or "higher", not %q`, text)
	}
	return nil
}

// directionOf trusts the "Unit ... better=" lines first, the old side's before
// the new side's, so that a change cannot redefine its own regression.
func directionOf(unit string, before, after *Results) direction {
	for _, r := range []*Results{before, after} {
		if r.units.Get(unit, "better") != nil {
			return direction(r.units.GetBetter(unit))
		}
	}
	return directionByName(unit)
}

// directionByName knows rates ("rows/s"), and costs in time or memory
// ("sec/op", "p99-ms", "peak-RSS-bytes").
func directionByName(unit string) direction {
	quantity, per, _ := strings.Cut(unit, "/")
	switch per {
	case "s", "sec", "second":
		return higher
	}
	switch quantity[strings.LastIndexAny(quantity, "-_")+1:] {
	case "sec", "seconds", "ms", "us", "µs", "cycles", "B", "bytes", "allocs":
		return lower
	}
	return unknownDirection
}
