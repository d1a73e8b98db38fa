//go:build !linux

package mem

import "time"

func release([]byte) {}

func adviseHuge([]byte, bool) {}

func populate([]byte) time.Duration { return 0 }
