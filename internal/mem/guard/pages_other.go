//go:build !unix

package guard

import "testing"

func guardedPages(_ testing.TB, size int) []byte { return make([]byte, size) }
