//go:build !amd64 || purego

package rows

func eachKernel(f func(name string)) { f("portable") }
