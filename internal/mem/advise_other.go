//go:build !linux

package mem

func release([]byte) {}

func populate([]byte, bool) {}
