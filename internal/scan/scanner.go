package scan

import "bytes"

// A Field locates one column in a row, without any enclosing quotes.
type Field struct {
	Start, End int
	Quoted     bool
	Escaped    bool // its text needs [Dialect.Unescape]
}

// A Scanner steps through the fields of one row. It is as lenient as a
// spreadsheet: a quote opens a field only at its start, after any spaces, and is
// an ordinary byte elsewhere, as in 5" disk.
type Scanner struct {
	Field      // the current one
	Count  int // fields so far
	Filled int // fields through the last that is not blank

	// These are set once Next has returned false.
	Length int // of the row, without its line end
	Size   int // with it; equal to Length if the text ended first

	OpenQuote  bool // the text ended within quotes
	AfterQuote bool // some field went on after its closing quote

	dialect Dialect
	text    []byte
	pos     int
	ended   bool
}

// Scan returns a scanner of the first row in text.
func (d Dialect) Scan(text []byte) Scanner { return Scanner{dialect: d, text: text} }

// Next moves to the next field, and says whether there is one.
func (s *Scanner) Next() bool {
	if s.ended {
		return false
	}
	first := s.skipSpaces(s.pos)
	if s.dialect.Separator == Spaces {
		if s.pos = first; s.endsRow(first) {
			return false
		}
	}
	if s.dialect.Quoting&CSV != 0 && first < len(s.text) && s.text[first] == '"' {
		s.quotedField(first + 1)
	} else {
		s.Field = Field{Start: s.pos}
		s.End = s.passSeparator(s.pos)
	}
	if s.Count++; !IsBlank(s.text[s.Start:s.End]) {
		s.Filled = s.Count
	}
	return true
}

// Finish passes over the remaining fields.
func (s *Scanner) Finish() {
	for s.Next() {
	}
}

// Malformed says whether the row breaks the rules of quoting.
func (s *Scanner) Malformed() bool { return s.OpenQuote || s.AfterQuote }

// Ended says whether the row has a line end.
func (s *Scanner) Ended() bool { return s.Size > s.Length }

func (s *Scanner) quotedField(start int) {
	s.Field = Field{Start: start, End: start, Quoted: true}
	for {
		from := s.End
		if s.End += indexOrLen(s.text[from:], '"'); s.End == len(s.text) {
			s.OpenQuote = s.endsRow(s.End)
			return
		}
		before := s.text[from:s.End]
		if s.dialect.Quoting&Escapes != 0 && bytes.IndexByte(before, '\\') >= 0 {
			s.Escaped = true
			if backslashes := len(before) - len(bytes.TrimRight(before, `\`)); backslashes%2 == 1 {
				s.End++
				continue
			}
		}
		if s.End+1 == len(s.text) || s.text[s.End+1] != '"' {
			break
		}
		s.Escaped = true
		s.End += 2
	}
	if after := s.End + 1; s.passSeparator(after) > s.skipSpaces(after) {
		s.AfterQuote = true
	}
}

// passSeparator moves past the next separator or line end from i on, and
// returns where that starts.
func (s *Scanner) passSeparator(i int) int {
	text, separator := s.text, s.dialect.Separator
	for first := separator[0]; i < len(text); i++ {
		switch c := text[i]; {
		case c == first && (len(separator) == 1 || bytes.HasPrefix(text[i:], []byte(separator))):
			s.pos = i + len(separator)
			return i
		case c <= '\r' && s.endsRow(i):
			return i
		case c == '\\':
			if size := s.dialect.escapeSize(text[i:]); size > 0 {
				s.Escaped = true
				i += size - 1
			}
		}
	}
	s.endsRow(i)
	return i
}

// endsRow ends the row at i if a line end or the end of the text is there.
func (s *Scanner) endsRow(i int) bool {
	if size := lineEndSize(s.text[i:]); size > 0 || i == len(s.text) {
		s.Length, s.Size, s.ended = i, i+size, true
	}
	return s.ended
}

func (s *Scanner) skipSpaces(i int) int {
	for i < len(s.text) && s.text[i] == ' ' {
		i++
	}
	return i
}
