//go:build !amd64 || purego

package scan

func eachKernel(f func(name string)) { f("portable") }
