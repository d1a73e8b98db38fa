package rows

import (
	"bytes"
	"slices"

	"github.com/onesort/onesort/internal/message"
	"github.com/onesort/onesort/internal/scan"
)

// ContextBytes is how far above a row the start of a field that spans lines is looked for.
const ContextBytes = 4 << 10

// otherQuoting looks at a row with an unusual number of fields, which s has read
// at offset. If quotes or backslashes that the form takes for bytes would give it
// the usual number, the form may be wrong, and the row's fields with it.
//
// Where that takes a line end within a field, the other lines of the row may
// pass for good rows. Setting this one aside would not help, so it is fatal.
func (p *Parser) otherQuoting(offset int, s *scan.Scanner) *Fault {
	f, data := p.form, p.batch.Data
	line := data[offset : offset+s.Size]
	quotes := 0
	if f.Quoting&scan.CSV == 0 {
		quotes = bytes.Count(line, []byte{'"'})
	}
	escapes := f.Quoting&scan.Escapes == 0
	continues := escapes && bytes.HasSuffix(bytes.TrimRight(p.above(offset, len("\\\r\n")), "\r\n"), []byte{'\\'})
	if escapes = escapes && (continues || bytes.IndexByte(line, '\\') >= 0); quotes == 0 && !escapes {
		return nil
	}

	var others []scan.Quoting
	if quotes > 0 {
		others = append(others, f.Quoting|scan.CSV)
	}
	if escapes {
		others = append(others, f.Quoting|scan.Escapes, scan.Backslash)
	}
	text, start := line, 0
	if continues || quotes%2 == 1 {
		text = slices.Concat(p.above(offset, ContextBytes), line[:min(len(line), ContextBytes)])
		start = len(text) - min(len(line), ContextBytes)
	}
	for spans := false; ; spans = true {
		for _, quoting := range others {
			other := scan.Dialect{Separator: f.Separator, Quoting: quoting}.Scan(text[start:])
			other.Finish()
			open := s.Ended() && !other.Ended()
			if start+other.Size < len(text) || other.AfterQuote || other.OpenQuote && !open ||
				other.Count > f.Fields || other.Count < f.Fields && !open {
				continue
			}
			return &Fault{p.Printer.Sprintf("%s has %d fields where other rows have %d, which a quoted or escaped %s or line end would explain; "+
				"say --quotes csv, backslash or none", message.Show(line[:s.Length]), s.Count, f.Fields, f.SeparatorName()), spans || open}
		}
		if start == 0 {
			return nil
		}
		start = scan.LineStart(text[:start-1])
	}
}

// above returns up to n bytes of the file before the row at offset.
func (p *Parser) above(offset, n int) []byte {
	within := p.batch.Data[max(offset-n, p.from):offset]
	if len(within) == n {
		return within
	}
	return slices.Concat(p.Above[max(len(p.Above)-(n-len(within)), 0):], within)
}
