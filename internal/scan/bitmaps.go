package scan

import "math/bits"

// In a bitmap, bit 0 is the first byte. So x<<1 marks the bytes after those of
// x, and x>>63 carries that into the next block.

// addReturns makes a line end of each CR that no LF follows, and returns the
// new number of line ends.
func (s *Strip) addReturns(feeds, returns int) int {
	var lone int
	var nextFeeds uint64
	for i := s.blocks - 1; i >= 0; i-- {
		alone := s.returns[i] &^ (s.ends[i]>>1 | nextFeeds<<63)
		nextFeeds = s.ends[i]
		s.ends[i] |= alone
		lone += bits.OnesCount64(alone)
	}
	switch {
	case lone == 0 && returns == feeds:
		s.endSize = 2
	case lone < returns:
		s.endSize = 0
	}
	return feeds + lone
}

// maskQuoted takes the separators and line ends within quotes out of their
// bitmaps. It returns the place of the first byte that RFC 4180 does not allow,
// after which the bitmaps are wrong; or else none.
//
// A byte is within quotes if an odd number of quotes come up to it, which is
// the running exclusive or of their bits. "" closes and opens again.
func (s *Strip) maskQuoted(none int) int {
	var carried, closedBefore, special uint64
	boundBefore, stop := uint64(1), none
	for i, quotes := range s.quotes[:s.blocks] {
		inside := quotes ^ quotes<<1
		inside ^= inside << 2
		inside ^= inside << 4
		inside ^= inside << 8
		inside ^= inside << 16
		inside ^= inside<<32 ^ carried
		carried = uint64(int64(inside) >> 63)

		bounds := s.separators[i] | s.ends[i] | s.returns[i]
		opening, closing := quotes&inside, quotes&^inside
		afterBound, afterClosing := bounds<<1|boundBefore, closing<<1|closedBefore
		boundBefore, closedBefore = bounds>>63, closing>>63
		if wrong := opening&^(afterBound|afterClosing) | afterClosing&^(bounds|quotes); wrong != 0 {
			stop = min(stop, i*blockBytes+bits.TrailingZeros64(wrong))
		}

		s.special[i] |= bounds&inside | opening&afterClosing
		special |= s.special[i]
		s.separators[i] &^= inside
		s.ends[i] &^= inside
	}
	s.hasSpecial = special != 0
	return stop
}

// firstEscape returns the place of the first byte that a backslash escapes, or else none.
func (s *Strip) firstEscape(none int) int {
	var before uint64
	for i, backslashes := range s.backslashes[:s.blocks] {
		escapable := backslashes | s.quotes[i] | s.separators[i] | s.ends[i] | s.returns[i]
		if escaped := (backslashes<<1 | before) & escapable; escaped != 0 {
			return i*blockBytes + bits.TrailingZeros64(escaped)
		}
		before = backslashes >> 63
	}
	return none
}

// firstSpaceRun returns the first place where spaces do not simply stand
// between two fields, or else none.
func (s *Strip) firstSpaceRun(none int) int {
	var spaceBefore, endBefore uint64 = 0, 1
	for i, spaces := range s.separators[:s.blocks] {
		ends := s.ends[i] | s.returns[i]
		if empty := (spaces<<1|spaceBefore)&(spaces|ends) | (ends<<1|endBefore)&spaces; empty != 0 {
			return i*blockBytes + bits.TrailingZeros64(empty)
		}
		spaceBefore, endBefore = spaces>>63, ends>>63
	}
	return none
}

// findBlanks adds the bit of each row's start to the bitmap of filler bytes. The
// carry runs along the filler, and reaches the row's end if there is nothing else.
func (s *Strip) findBlanks() {
	var carry, blanks uint64
	endBefore := uint64(1)
	for i, ends := range s.ends[:s.blocks] {
		filler := (s.separators[i] | s.spaces[i] | s.returns[i] | s.quotes[i] | s.special[i]) &^ ends
		var sum uint64
		sum, carry = bits.Add64(ends<<1|endBefore, filler, carry)
		endBefore = ends >> 63
		s.blank[i] = sum & ends
		blanks |= sum & ends
	}
	s.HasBlanks = blanks != 0
}
