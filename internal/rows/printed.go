package rows

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/onesort/onesort/engines"
)

// PrintedForm returns the form of a job's output, whose values are of the kind
// that opts give. Whole lines are read as those of input were, if there was any.
func PrintedForm(input *Form, opts Options, separator string) *Form {
	f := &Form{Printed: true, Options: Options{KeyType: opts.KeyType, Values: opts.Values}}
	if opts.Values != ValueLine {
		f.Separator, f.Key, f.Value, f.Width = separator, 0, 1, 2
		if opts.Values == ValueNone {
			f.Options.Values = ValueInt // a count
		}
		return f
	}
	f.Separator, f.Options.Thousands = tab, opts.Thousands
	if input != nil && !input.Empty() {
		f.Dialect, f.Key = input.Dialect, input.Key
	}
	if opts.Missing == MissingZero {
		f.Options.Missing = MissingZero
	}
	return f
}

func (f *Form) printsPairs() bool { return f.Printed && f.Options.Values != ValueLine }

// parsePair appends the record of an output row, which is cut at its first separator.
func (p *Parser) parsePair(line []byte, offset int) *fault {
	f, b := p.form, p.batch
	intKey, sign := f.Options.KeyType == engines.Int, 0
	if intKey && bytes.HasPrefix(line, []byte("-")) {
		sign = 1
	}
	keyEnd := sign + bytes.Index(line[sign:], []byte(f.Separator))
	if keyEnd < sign {
		return &fault{cause: fmt.Sprintf("%s has no %s", Show(line), f.separatorName())}
	}
	valueStart := keyEnd + len(f.Separator)
	key, keyOK := printedInt(line[:keyEnd])
	if intKey && !keyOK {
		return &fault{cause: fmt.Sprintf("the key in %s is not a plainly written integer", Show(line))}
	}
	if f.Options.Values == ValueInt {
		if _, ok := printedInt(line[valueStart:]); !ok {
			return &fault{cause: fmt.Sprintf("the value in %s is not a plainly written integer", Show(line))}
		}
	}

	if intKey {
		b.Ints = append(b.Ints, key)
	} else {
		b.Texts = append(b.Texts, spanOf(offset, offset+keyEnd))
	}
	b.Values = append(b.Values, spanOf(offset+valueStart, offset+len(line)))
	return nil
}

// printedInt reads text if it is an integer exactly as strconv prints it.
func printedInt(text []byte) (int64, bool) {
	var digits [20]byte
	if len(text) > len(digits) {
		return 0, false
	}
	n, _ := strconv.ParseInt(string(text), 10, 64)
	return n, bytes.Equal(text, strconv.AppendInt(digits[:0], n, 10))
}
