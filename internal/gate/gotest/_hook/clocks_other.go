//go:build !linux

package testing

import "time"

// Only Linux says how long a thread has waited for a processor.
func gateReadClocks() gateClocks { return gateClocks{} }
func gateQueued() time.Duration  { return 0 }
