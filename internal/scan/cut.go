package scan

import "bytes"

// lineEndSize returns the length of the line end that text starts with, or else 0.
func lineEndSize(text []byte) int {
	switch {
	case len(text) > 1 && text[0] == '\r' && text[1] == '\n':
		return 2
	case len(text) > 0 && (text[0] == '\r' || text[0] == '\n'):
		return 1
	}
	return 0
}

// FirstLine returns the first physical line of text, and its size with its end.
func FirstLine(text []byte) (line []byte, size int) {
	for i, c := range text {
		if c == '\n' || c == '\r' {
			return text[:i], i + lineEndSize(text[i:])
		}
	}
	return text, len(text)
}

// LineStart returns where the line starts that goes on after text.
func LineStart(text []byte) int {
	for i := len(text); i > 0; i-- {
		if c := text[i-1]; c == '\n' || c == '\r' {
			return i
		}
	}
	return 0
}

// CountLines returns the number of line ends in text.
func CountLines(text []byte) int {
	n := bytes.Count(text, []byte{'\n'})
	if bytes.IndexByte(text, '\r') >= 0 {
		n += bytes.Count(text, []byte{'\r'}) - bytes.Count(text, []byte("\r\n"))
	}
	return n
}

// WholeRows returns how many bytes of text are whole rows, whatever may follow
// it. text must start with a row.
//
// Whether a line end lies within quotes depends on all the text before it. But
// rows with no quote can be passed at the speed of memchr, and where quotes are
// many, [Dialect.resync] finds a row's start close to the end.
func (d Dialect) WholeRows(text []byte) int {
	text = bytes.TrimSuffix(text, []byte{'\r'}) // an LF may follow
	start, quote, backslash := 0, len(text), len(text)
	if d.Quoting&CSV != 0 {
		quote = indexOrLen(text, '"')
	}
	if d.Quoting&Escapes != 0 {
		backslash = indexOrLen(text, '\\')
	}
	// The first distance holds a few ordinary rows, and the second a few long ones.
	for _, distance := range [...]int{1 << 10, 32 << 10} {
		if from := len(text) - distance; start == 0 && min(quote, backslash) < from {
			start = d.resync(text, from)
		}
	}
	for {
		if quote < start {
			quote = start + indexOrLen(text[start:], '"')
		}
		if backslash < start {
			backslash = start + indexOrLen(text[start:], '\\')
		}
		start += LineStart(text[start:min(quote, backslash)])
		if min(quote, backslash) == len(text) {
			return start
		}
		s := d.Scan(text[start:])
		if s.Finish(); !s.Ended() {
			return start
		}
		start += s.Size
	}
}

// resync returns a place after from where a row surely starts, or else 0.
//
// The grammar is a self-synchronising automaton. After a line end it is in one
// of two states: at the start of a row, or within quotes. resync runs it from
// both, and when the two runs end a row at the same place, it does not matter
// which was right. The first ordinary quoted field brings them together, since
// the wrong run takes its opening quote for a closing one, and its closing
// quote for a byte. So this is no guess, and nothing has to be verified later.
func (d Dialect) resync(text []byte, from int) int {
	for escaped := true; escaped; {
		line, size := FirstLine(text[from:])
		if size == len(line) {
			return 0
		}
		// With no byte of the line in sight, it may end in a backslash too.
		escaped = d.Quoting&Escapes != 0 && (len(line) == 0 || line[len(line)-1] == '\\')
		from += size
	}
	if d.Quoting&CSV == 0 {
		return from
	}
	s := d.Scan(text[from:])
	s.quotedField(0)
	for behind, ahead := from, from; ; s = d.Scan(text[behind:]) {
		if s.Finish(); !s.Ended() {
			return 0
		}
		if behind += s.Size; behind == ahead {
			return behind
		}
		behind, ahead = min(behind, ahead), max(behind, ahead)
	}
}
