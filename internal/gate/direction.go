package gate

import (
	"fmt"
	"slices"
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

// directionByName knows rates ("rows/s", "bytes/cycle") and costs ("sec/op",
// "p99-ms", "peak-RSS-bytes"). A name that can be read both ways is unknown.
func directionByName(unit string) direction {
	quantity, per, _ := strings.Cut(strings.NewReplacer("-per-", "/", "_per_", "/").Replace(unit), "/")
	isCost := endsIn(quantity, timeWords) || endsIn(quantity, "allocs")
	switch {
	case endsIn(per, timeWords) && isCost:
		return unknownDirection
	case endsIn(per, timeWords):
		return higher
	case isCost, endsIn(quantity, "B bytes") && (per == "" || endsIn(per, workWords)):
		return lower
	}
	return unknownDirection
}

const (
	timeWords = "ns us µs μs ms s sec secs second seconds min minute h hour cycle cycles"
	workWords = "op row record item elem element key entry line call req request msg message"
)

// endsIn reports whether the last word of a name such as "p99-ms" is one of words.
func endsIn(name, words string) bool {
	return slices.Contains(strings.Fields(words), name[strings.LastIndexAny(name, "-_")+1:])
}
