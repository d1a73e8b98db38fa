//go:build !linux && !darwin

package process

import "os"

func peakRSS(*os.ProcessState) int64 { return 0 }
