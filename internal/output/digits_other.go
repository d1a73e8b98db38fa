//go:build !amd64

package output

func (*band) digitsInVectors([]int64) int { return 0 }
