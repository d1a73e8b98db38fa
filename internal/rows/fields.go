package rows

import "bytes"

const (
	tab    = "\t"
	spaces = " " // as a separator, stands for any run of spaces
)

// cutLine returns the first line of data, and its length with its end.
func cutLine(data []byte) (line []byte, size int) {
	for i, c := range data {
		if c > '\r' {
			continue
		}
		if c == '\r' && i+1 < len(data) && data[i+1] == '\n' {
			return data[:i], i + 2
		}
		if c == '\r' || c == '\n' {
			return data[:i], i + 1
		}
	}
	return data, len(data)
}

// A Dialect says how a line is cut into fields.
type Dialect struct {
	Separator string
	Quoted    bool // fields may be quoted as in CSV
}

func dialectOf(separator string) Dialect {
	return Dialect{separator, separator == "," || separator == ";"}
}

// A field locates one column's text in a line, without any enclosing quotes.
type field struct {
	start, end int
	escaped    bool // it holds "" for each "
}

// text returns what f stands for. It shares line's bytes unless f is escaped.
func (f field) text(line []byte) []byte {
	if f.escaped {
		return bytes.ReplaceAll(line[f.start:f.end], []byte(`""`), []byte(`"`))
	}
	return line[f.start:f.end]
}

// A scanner steps through the fields of one line.
type scanner struct {
	Dialect
	line []byte
	pos  int // past the line's end after the last field

	field
	count      int  // fields so far, the current one included
	openQuote  bool // the line ended within quotes
	afterQuote bool // some field went on after its closing quote
}

func (d Dialect) scan(line []byte) scanner { return scanner{Dialect: d, line: line} }

// next moves to the next field, and says whether there is one.
func (s *scanner) next() bool {
	if s.Separator == spaces {
		if s.pos = s.skipSpaces(s.pos); s.pos == len(s.line) {
			return false
		}
	}
	if s.pos > len(s.line) {
		return false
	}
	s.count++
	if open := s.skipSpaces(s.pos); s.Quoted && s.at(open) == '"' {
		s.quotedField(open + 1)
		return true
	}
	s.start, s.end, s.escaped = s.pos, s.separatorFrom(s.pos), false
	s.pos = s.end + len(s.Separator)
	return true
}

func (s *scanner) quotedField(start int) {
	s.field = field{start: start, end: start}
	for {
		n := bytes.IndexByte(s.line[s.end:], '"')
		if n < 0 {
			s.openQuote = true
			s.end, s.pos = len(s.line), len(s.line)+1
			return
		}
		if s.end += n; s.at(s.end+1) != '"' {
			break
		}
		s.escaped = true
		s.end += 2
	}
	next := s.separatorFrom(s.end + 1)
	s.afterQuote = s.afterQuote || s.skipSpaces(s.end+1) < next
	s.pos = next + len(s.Separator)
}

func (s *scanner) at(i int) byte {
	if i < len(s.line) {
		return s.line[i]
	}
	return 0
}

func (s *scanner) skipSpaces(i int) int {
	for s.at(i) == ' ' {
		i++
	}
	return i
}

// separatorFrom returns where the next separator starts, or else the line ends.
func (s *scanner) separatorFrom(i int) int {
	for line, first := s.line, s.Separator[0]; i < len(line); i++ {
		if line[i] == first && (len(s.Separator) == 1 || bytes.HasPrefix(line[i:], []byte(s.Separator))) {
			break
		}
	}
	return i
}

func (s *scanner) malformed() bool { return s.openQuote || s.afterQuote }

// cell returns the text of the given column, counted from 0.
func (d Dialect) cell(line []byte, column int) (text []byte, ok bool) {
	for s := d.scan(line); s.next(); {
		if s.count > column {
			return s.text(line), true
		}
	}
	return nil, false
}

// width returns the number of fields in line, or 0 if its quotes are wrong.
func (d Dialect) width(line []byte) int {
	s := d.scan(line)
	for s.next() {
	}
	if s.malformed() {
		return 0
	}
	return s.count
}

// blank says whether line holds only spaces and empty fields.
func (d Dialect) blank(line []byte) bool {
	if len(line) > 0 && line[0] > '"' && line[0] != d.Separator[0] {
		return false
	}
	s := d.scan(line)
	for s.next() {
		if !isSpace(line[s.start:s.end]) {
			return false
		}
	}
	return !s.malformed()
}

func isSpace(text []byte) bool {
	for _, c := range text {
		if c != ' ' && c != '\t' {
			return false
		}
	}
	return true
}
