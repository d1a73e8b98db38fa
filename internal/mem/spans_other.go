//go:build !amd64

package mem

import "github.com/onesort/onesort/engines"

// Measure returns the extent of spans.
func Measure(spans []engines.Span) Extent { return Extent{}.add(spans) }
