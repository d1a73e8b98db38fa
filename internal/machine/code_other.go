//go:build !linux

package machine

// ShedCode does nothing on this system.
func ShedCode() {}
