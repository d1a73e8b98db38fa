package radix

import "math/bits"

// extractPortably moves the bits of each word that are in mask to its low end, in
// order, and clears the others. It closes one gap in the mask at a time.
func extractPortably(words []uint64, mask uint64) {
	for i := range words {
		words[i] &= mask
	}
	for mask&(mask+1) != 0 {
		low := mask &^ (mask + 1) // the bits that are in place
		gap := bits.TrailingZeros64(mask&^low) - bits.Len64(low)
		for i, word := range words {
			words[i] = word&low | word&^low>>(gap&63)
		}
		mask = low | mask&^low>>gap
	}
}
