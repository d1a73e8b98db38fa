//go:build !linux

package gotest

import "errors"

// Only Linux can pin a process, and say how long it waited for its processor.
func usableCPUs() []int { return nil }

func pin(int, int) error { return errors.ErrUnsupported }
