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
// after which the bitmaps are wrong; or else the length of the text.
//
// A byte is within quotes if an odd number of quotes come up to it, which is
// the running exclusive or of their bits. "" closes and opens again.
func (s *Strip) maskQuoted() int {
	var carried, closedBefore, special, doubled uint64
	boundBefore, stop := uint64(1), len(s.text)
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

		s.doubled[i] = opening & afterClosing
		s.special[i] |= bounds&inside | s.doubled[i]
		special, doubled = special|s.special[i], doubled|s.doubled[i]
		s.separators[i] &^= inside
		s.ends[i] &^= inside
	}
	s.hasSpecial, s.hasDoubled = special != 0, doubled != 0
	return stop
}

// firstEscape returns the place of the first byte that a backslash escapes, or else
// the length of the text.
func (s *Strip) firstEscape() int {
	if s.dialect.Quoting&Escapes == 0 || !s.Has('\\') {
		return len(s.text)
	}
	var before uint64
	for i, backslashes := range s.scratch[:s.blocks] {
		escapable := backslashes | s.quotes[i] | s.separators[i] | s.ends[i] | s.returns[i]
		if escaped := (backslashes<<1 | before) & escapable; escaped != 0 {
			return i*blockBytes + bits.TrailingZeros64(escaped)
		}
		before = backslashes >> 63
	}
	return len(s.text)
}

// firstSpaceRun returns the first place where spaces do not simply stand
// between two fields, or else the length of the text.
func (s *Strip) firstSpaceRun() int {
	var spaceBefore, endBefore uint64 = 0, 1
	for i, spaces := range s.separators[:s.blocks] {
		ends := s.ends[i] | s.returns[i]
		if empty := (spaces<<1|spaceBefore)&(spaces|ends) | (ends<<1|endBefore)&spaces; empty != 0 {
			return i*blockBytes + bits.TrailingZeros64(empty)
		}
		spaceBefore, endBefore = spaces>>63, ends>>63
	}
	return len(s.text)
}

// findShapes finds the blank rows, and whether all rows are pairs. Both take
// one operation on the bitmaps as long numbers.
//
// Adding the bit of a row's start to the filler bytes sends a carry along the
// filler, which reaches the row's end if there is nothing else.
//
// Subtracting separators from line ends sets the bits from each separator up to
// the next line end. If the two take turns, that covers every separator and no end.
func (s *Strip) findShapes() {
	var carry, borrow, blanks, unpaired uint64
	endBefore := uint64(1)
	for i, ends := range s.ends[:s.blocks] {
		separators := s.separators[i]
		filler := (separators | s.spaces[i] | s.returns[i] | s.quotes[i] | s.special[i]) &^ ends
		var sum, difference uint64
		sum, carry = bits.Add64(ends<<1|endBefore, filler, carry)
		difference, borrow = bits.Sub64(ends, separators, borrow)
		s.blank[i], s.bounds[i], endBefore = sum&ends, separators|ends, ends>>63
		blanks |= sum & ends
		unpaired |= difference&(separators|ends) ^ separators
	}
	s.HasBlanks, s.pairs = blanks != 0, unpaired == 0
}

// EndsIn says whether the last byte of some row may be c.
func (s *Strip) EndsIn(c byte) bool {
	if !s.Has(c) {
		return false
	}
	var before, found uint64
	for i, matches := range s.scratch[:s.blocks] {
		found |= (matches<<1 | before) & (s.ends[i] | s.returns[i])
		before = matches >> 63
	}
	return found != 0
}
