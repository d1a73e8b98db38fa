//go:build !purego

package scan

// eachKernel calls f with each set of kernels that this processor can run.
func eachKernel(f func(name string)) {
	defer func(avx2, avx512 bool) { useAVX2, useAVX512 = avx2, avx512 }(useAVX2, useAVX512)
	if useAVX512 {
		f("avx512")
	}
	if useAVX512 = false; useAVX2 {
		f("avx2")
	}
	useAVX2 = false
	f("portable")
}
