package gen

import "math"

const rowsPerKey = 4 // in the ordered shapes, so that they have ties too

// longTail follows a Zipf-Mandelbrot law: 2.5/(k+1.5) of all goods have k
// clicks or more.
func longTail(r row) int64 {
	const scale = 1 << 29 // keeps the largest key within int32
	rank := uint32(1 + below(scale, r.keyBits))
	return int64(5*scale/rank-3) / 2
}

func anyInt32(r row) int64  { return int64(int32(r.keyBits)) }
func anyInt64(r row) int64  { return int64(r.keyBits) }
func fewKeys(r row) int64   { return 100 * below(16, r.keyBits) }
func oneKey(row) int64      { return 100 }
func sixDigits(r row) int64 { return 100_000 + below(900_000, r.keyBits) }
func rising(r row) int64    { return r.number / rowsPerKey }
func falling(r row) int64   { return math.MaxInt32 - rising(r) }
func drifting(r row) int64  { return rising(r) + below(250_000, r.keyBits) }

// nearlyRising moves a stray row to anywhere up to twice its own place.
func nearlyRising(r row) int64 {
	if below(100, r.keyBits) == 0 {
		return below(2*rising(r)+1, mix(r.keyBits))
	}
	return rising(r)
}

// hotKey lies in the middle of the other keys, where work is likely to be cut.
func hotKey(r row) int64 {
	if below(100, r.keyBits) < 70 {
		return 500_000
	}
	return below(1_000_000, mix(r.keyBits))
}

func clustered(r row) int64 {
	const width = 1 << 20
	start := mix(r.seed^uint64(below(16, r.keyBits))) &^ (width - 1)
	return int64(start + r.keyBits%width)
}

// visitTime is a Unix time that advances by a second every hundred visits.
func visitTime(r row) int64 { return 1_700_000_000 + r.number/100 }
