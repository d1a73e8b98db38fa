package input

// mostPieces bounds the forms and builders that one split of tiny files keeps alive.
const mostPieces = 128

// A split is a stretch of one file, or several small files. Once it is cut, it is whole rows.
type split struct {
	number int
	pieces []piece

	// text is the pieces one after another. Until the split is cut, it is preceded
	// by room for an unfinished row, and after that by scan.LookBehind bytes.
	text  []byte
	above []byte // the end of the text before the first piece

	unloaded bool // the only piece is yet to be read, from offset
	offset   int64
	borrowed bool // text is the cutter's, so the turn to cut is kept

	// err is what stopped the reading. It counts only if no row before it is bad.
	err error
}

// A piece is one file's share of a split.
type piece struct {
	file *file
	size int
	last bool // of its file
}

// claim gives sp the next bytes of the input. The caller holds the source's lock.
func (s *Source) claim(sp *split) {
	sp.number, sp.err = s.splits, s.failure
	s.splits++
	for room := s.config.SplitSize; room > 0 && len(sp.pieces) < mostPieces && sp.err == nil && s.hasMore(); {
		if s.current == nil {
			if sp.err = s.openNext(); sp.err != nil {
				break
			}
		}
		f, at := s.current, len(sp.text)
		if f.From > 0 && len(sp.pieces) > 0 {
			break // only a split's first piece can have text above it
		}
		p := piece{file: f, size: room}
		if len(sp.pieces) == 0 && f.section != nil && f.window == nil && f.end-f.offset > int64(room) {
			sp.unloaded, sp.offset = true, f.offset
			f.offset += int64(room)
			f.users.Add(1)
		} else {
			p.size, sp.err = f.read(sp.text[at : at+room])
		}
		f.claimed += int64(p.size)
		if p.last = f.drained() && sp.err == nil; p.last {
			sp.err = s.closeCurrent()
			p.last = sp.err == nil
		} else {
			s.countStored(f)
		}
		sp.text, sp.pieces = sp.text[:at+p.size], append(sp.pieces, p)
		room -= p.size + len(f.form.Header)
	}
	s.ended = sp.err != nil || !s.hasMore()
}

func (s *Source) hasMore() bool { return s.current != nil || s.next < s.count }
