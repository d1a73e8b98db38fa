//go:build !linux

package mem

import "time"

func release([]byte) {}

func populate([]byte) {}

func populateHuge([]byte) time.Duration { return 0 }
